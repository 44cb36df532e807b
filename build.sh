#!/usr/bin/env bash
# Builds, runs and tests Webnav, installing what it needs on the way.
set -euo pipefail
cd "$(dirname "$0")"
source scripts/tools.sh
source scripts/system.sh

usage() {
  cat <<'USAGE'
./build.sh [build]        dist/ (the npm files) and target/release/webnav
./build.sh demo           the demo shop with its assistant
./build.sh test [PART…]   native, postgres, wasm, e2e, interop, installs; all by default
./build.sh bench [NAME]   browser, server, scaling, dashboard, assistant; all by default
./build.sh package        an archive with its checksum, and the npm tarball, in target/package/
./build.sh widget         dist/ alone
USAGE
}

target=${CARGO_TARGET_DIR:-$PWD/target}
export WEBNAV_BIN=$target/release/webnav

widget() {
  need_c_compiler
  need_widget_tools
  scripts/widget.sh
}

build() {
  widget
  cargo build --locked --release --package webnav
}

test_part() {
  case $1 in
    native) cargo test --locked ;;
    postgres)
      start_postgres
      WEBNAV_TEST_POSTGRES=$postgres cargo test --locked --test server -- --include-ignored
      ;;
    wasm)
      wasm-pack test --headless --mode no-install --chrome --chromedriver "$(command -v chromedriver)" \
        --firefox --geckodriver "$(command -v geckodriver)" . --locked --package webnav-widget
      ;;
    e2e) npm run --silent e2e ;;
    interop) tests/interop/run.sh ;;
    installs)
      package
      tests/installs/run.sh
      ;;
    *) usage >&2 && exit 2 ;;
  esac
}

run_tests() {
  (($#)) || set -- native postgres wasm e2e interop installs
  WEBNAV_STRICT_BUILD=1 build
  need_test_tools
  for part; do test_part "$part"; done
}

# What follows the first name goes to that benchmark, as in `bench server soak`.
bench() {
  (($# == 0)) || [[ -f bench/$1.mjs ]] || { usage >&2 && exit 2; }
  build
  need_chromium
  need_packages bench
  start_postgres
  export WEBNAV_TEST_POSTGRES=$postgres
  ulimit -n "$(ulimit -Hn)" 2>/dev/null || true
  if (($#)); then
    node "bench/$1.mjs" "${@:2}"
  else
    local missed=0
    for name in browser server scaling dashboard assistant; do node "bench/$name.mjs" || missed=1; done
    return $missed
  fi
}

package() {
  local out=$target/package name
  name=webnav-$("$WEBNAV_BIN" --version | cut -d ' ' -f 2)-$(rustc --print host-tuple)
  rm -rf "$out"
  mkdir -p "$out/$name"
  cp -R "$WEBNAV_BIN" README.md LICENSE CHANGELOG.md docs deploy "$out/$name"
  tar -C "$out" -czf "$out/$name.tar.gz" "$name"
  rm -r "${out:?}/$name"
  npm pack --ignore-scripts --silent --pack-destination "$out" >/dev/null
  (cd "$out" && shasum -a 256 -- *.tar.gz *.tgz >SHA256SUMS)
  ls -1 "$out"/*
}

command=${1:-build}
(($# == 0)) || shift
case $command in
  build | widget) "$command" ;;
  package)
    build
    package
    ;;
  demo)
    build
    exec "$WEBNAV_BIN" demo "$@"
    ;;
  test) run_tests "$@" ;;
  bench) bench "$@" ;;
  help | --help | -h) usage ;;
  *) usage >&2 && exit 2 ;;
esac
