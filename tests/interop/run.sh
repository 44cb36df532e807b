#!/usr/bin/env bash
# Tests Webnav against other people's software. Usage: run.sh [shops|browser|models|conformance]; all by default.
# Needs Node 20, Python 3.11 and, for the conformance suite, Node 22 or micromamba to fetch it.
# The browser part needs what the end-to-end tests need.
set -euo pipefail

part=${1:-all}
case $part in
  all | shops | browser | models | conformance) ;;
  *) echo "usage: $0 [shops|browser|models|conformance]" >&2 && exit 2 ;;
esac
here=$(cd "$(dirname "$0")" && pwd)
root=$here/../..
target=${CARGO_TARGET_DIR:-$root/target}
cache=${XDG_CACHE_HOME:-$HOME/.cache}/webnav

# Each installation keeps a copy of the list that it was made from, and is remade when that changes.
install_node_packages() {
  cmp -s "$here/package-lock.json" "$here/node_modules/.installed" && return
  npm ci --prefix "$here" --ignore-scripts --no-audit --no-fund --loglevel error
  cp "$here/package-lock.json" "$here/node_modules/.installed"
}

install_python_packages() {
  local requirements=$here/$1 venv=$cache/$2
  cmp -s "$requirements" "$venv/.installed" && return
  python3 -m venv --clear "$venv"
  "$venv/bin/pip" install --quiet --disable-pip-version-check -r "$requirements"
  cp "$requirements" "$venv/.installed"
}

prepare_webnav() {
  if [[ -z ${WEBNAV_BIN:-} ]]; then
    cargo build --quiet --manifest-path "$root/Cargo.toml" -p webnav
  fi
  export WEBNAV_BIN=${WEBNAV_BIN:-$target/debug/webnav}
}

prepare_shops() {
  prepare_webnav
  install_python_packages requirements.txt interop-python
  install_python_packages requirements-v1.txt interop-python-v1
  export PYTHON_SDK=$cache/interop-python/bin/python PYTHON_SDK_V1=$cache/interop-python-v1/bin/python
}

prepare_client() {
  cargo build --quiet --manifest-path "$root/Cargo.toml" -p webnav-mcp --example conformance
  export CONFORMANCE_CLIENT=$target/debug/examples/conformance
}

shops() {
  prepare_shops
  prepare_client
  node --test --test-reporter spec "$here/shops.test.mjs"
}

browser() {
  prepare_shops
  (cd "$root" && npx --no-install playwright test --config tests/interop/playwright.config.js)
}

models() {
  prepare_webnav
  node --test --test-reporter spec "$here/models.test.mjs"
}

conformance() {
  prepare_client
  export CONFORMANCE_NODE=node
  if (($(node -p 'process.versions.node.split(".")[0]') < 22)); then
    CONFORMANCE_NODE=$cache/node22/bin/node
    if [[ ! -x $CONFORMANCE_NODE ]]; then
      command -v micromamba >/dev/null || { echo "The conformance suite needs Node 22 or newer." >&2 && exit 1; }
      micromamba create --yes --quiet --prefix "$cache/node22" -c conda-forge nodejs=22
    fi
  fi
  # The suite's servers listen on every interface, so give them a network with only loopback on it.
  if unshare -rn ip link set lo up 2>/dev/null; then
    # shellcheck disable=SC2016
    unshare -rn sh -c 'ip link set lo up && exec "$0"' "$here/conformance.sh"
  else
    echo "No private network is to be had here: the suite's servers will listen on every interface." >&2
    "$here/conformance.sh"
  fi
}

install_node_packages
if [[ $part == all ]]; then
  shops
  browser
  models
  conformance
else
  "$part"
fi
