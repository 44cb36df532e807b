#!/usr/bin/env bash
# Links the wasm without the exports of wasm-streams. Leptos depends on that crate for server functions,
# and what its exports reach cannot be removed once it is in the function table.
set -euo pipefail
shopt -s nocasematch

kept=()
while (($#)); do
  if [[ $1 == --export && $2 == *intounderlying* ]]; then
    shift 2
  else
    kept+=("$1")
    shift
  fi
done
# rustc has put its own tools on the PATH.
exec rust-lld "${kept[@]}"
