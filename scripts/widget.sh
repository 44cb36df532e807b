#!/usr/bin/env bash
# Builds dist/ unless it was built from these very sources, and prints what a page downloads.
#
# A size trick that stops applying, or a download over its limit, is a warning. With WEBNAV_STRICT_BUILD set,
# as `./build.sh test` sets it, either is an error. docs/architecture.md names the tricks.
set -euo pipefail
cd "$(dirname "$0")/.."
source scripts/tools.sh

# shellcheck disable=SC2046
sources=$(find $(<scripts/widget/sources.txt) -type f | LC_ALL=C sort | tr '\n' '\0' | xargs -0 cksum | cksum)
if [[ -z ${WEBNAV_STRICT_BUILD:-} && -f dist/version && $(cat dist/sources 2>/dev/null) == "$sources" ]]; then
  exit 0
fi
need_widget_tools

# A folder of its own, because the server's build script calls this while cargo holds the usual one.
target="${WEBNAV_WIDGET_TARGET_DIR:-target/widget}"
# Cargo skips link-time optimisation unless `cdylib` is the only crate type.
build=(cargo rustc --locked --package webnav-widget --lib --crate-type cdylib --target wasm32-unknown-unknown
  --profile wasm --target-dir "$target")
unset CARGO_ENCODED_RUSTFLAGS RUSTFLAGS

# The standard library is rebuilt for size and without panic messages. That needs rust-src and unstable flags,
# which any other compiler may refuse.
build_small() {
  RUSTC_BOOTSTRAP=1 RUSTFLAGS="-Zunstable-options -Cpanic=immediate-abort -Zlocation-detail=none -Zfmt-debug=none" \
    "${build[@]}" -Zbuild-std=std,panic_abort -Zbuild-std-features=optimize_for_size \
    -- -Clinker="$PWD/scripts/widget/link.sh" -Clinker-flavor=wasm-ld
}

if ! build_small; then
  [[ -z ${WEBNAV_STRICT_BUILD:-} ]] || fail "the widget did not build with the standard library rebuilt for size"
  echo "warning: $(rustc --version) could not make the small build. Trying a plain one, which is larger." >&2
  "${build[@]}"
fi

wasm-bindgen --target bundler --no-typescript --out-name widget --out-dir "$target/bound" \
  "$target/wasm32-unknown-unknown/wasm/webnav_widget.wasm"
node scripts/widget/build.js "$target/bound" "$sources"
