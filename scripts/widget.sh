#!/usr/bin/env bash
# Builds dist/, prints what a page downloads, and fails if that is over budget.
# Needs cargo with the wasm32 target, wasm-bindgen and `npm ci`.
set -euo pipefail
cd "$(dirname "$0")/.."

# A folder of its own, because the server's build script calls this while cargo holds the usual one.
target="${WEBNAV_WIDGET_TARGET_DIR:-target/widget}"
build=(cargo rustc --locked --package webnav-widget --lib --target wasm32-unknown-unknown --profile wasm
  --target-dir "$target")
link=(-- -Clinker="$PWD/scripts/widget/link.sh" -Clinker-flavor=wasm-ld)
unset CARGO_ENCODED_RUSTFLAGS RUSTFLAGS

# The standard library, rebuilt for size and without panic messages, makes a much smaller download.
if [[ -f "$(rustc --print sysroot)/lib/rustlib/src/rust/library/Cargo.toml" ]]; then
  RUSTC_BOOTSTRAP=1 RUSTFLAGS="-Zunstable-options -Cpanic=immediate-abort -Zlocation-detail=none -Zfmt-debug=none" \
    "${build[@]}" -Zbuild-std=std,panic_abort -Zbuild-std-features=optimize_for_size "${link[@]}"
  compiler=$(rustc --version)
else
  echo "rust-src is not installed, so the widget is built with the stock standard library and is larger." >&2
  "${build[@]}" "${link[@]}"
fi

wasm-bindgen --target bundler --no-typescript --out-name widget --out-dir "$target/bound" \
  "$target/wasm32-unknown-unknown/wasm/webnav_widget.wasm"
node scripts/widget/build.js "$target/bound" "${compiler:-}"
