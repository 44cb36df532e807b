# Finds or installs what the build needs. Sourced by build.sh and .ci/run, from the project's root.
# Whatever is installed goes into one cache folder, once.

cache=${XDG_CACHE_HOME:-$HOME/.cache}/webnav
private_rust=1.96.0

fail() {
  echo "build.sh: $*" >&2
  exit 1
}

has() { command -v "$1" >/dev/null; }

# conda NAME PACKAGE...: puts conda-forge's packages on the PATH.
conda() {
  local prefix=$cache/$1
  shift
  if [[ ! -f $prefix/.installed ]]; then
    echo "Installing $* into $prefix" >&2
    rm -rf "$prefix"
    micromamba create --yes --quiet --prefix "$prefix" -c conda-forge "$@" >&2
    touch "$prefix/.installed"
  fi
  PATH=$prefix/bin:$PATH
}

# debian WHAT PACKAGE...: installs Debian's packages as root, and otherwise says how.
debian() {
  local what=$1
  shift
  has apt-get && ((EUID == 0)) || fail "$what is missing. On Debian: sudo apt-get install $*"
  apt-get update -qq
  DEBIAN_FRONTEND=noninteractive apt-get install --yes -qq --no-install-recommends "$@" >/dev/null
}

# crate PROGRAM NAME VERSION: puts one version of a Rust tool on the PATH.
crate() {
  local root=$cache/$2-$3
  [[ $("$1" --version 2>/dev/null) == *" $3"* ]] && return
  # Unoptimised, these tools build in a third of the time and still run in a second.
  [[ -x $root/bin/$1 ]] || cargo install "$2" --version "$3" --locked --debug --root "$root"
  PATH=$root/bin:$PATH
}

need_rust() {
  if has rustc && [[ -d $(rustc --print target-libdir --target wasm32-unknown-unknown) ]]; then
    :
  elif has micromamba; then
    conda "rust-$private_rust" rust=$private_rust rust-std-wasm32-unknown-unknown=$private_rust rust-src=$private_rust
  elif has rustup; then
    rustup target add wasm32-unknown-unknown
  else
    fail "Rust with the wasm32-unknown-unknown target is missing. Get it from https://rustup.rs"
  fi
  # The widget meets its size budget with the standard library rebuilt from source.
  if [[ ! -d $(rustc --print sysroot)/lib/rustlib/src/rust ]] && has rustup; then
    rustup component add rust-src
  fi
  has cc || debian "A C compiler" build-essential
}

# need_packages FOLDER: npm ci, again only when the lock file has changed.
need_packages() {
  has npm && (($(node -p 'parseInt(process.versions.node)') >= 20)) ||
    fail "Node 20 or newer is missing. Get it from https://nodejs.org"
  cmp -s "$1/package-lock.json" "$1/node_modules/.installed" && return
  npm ci --prefix "$1" --ignore-scripts --no-audit --no-fund --loglevel error >&2
  cp "$1/package-lock.json" "$1/node_modules/.installed"
}

need_widget_tools() {
  need_rust
  need_packages .
  crate wasm-bindgen wasm-bindgen-cli "$(sed -n '/^name = "wasm-bindgen"$/{n;s/version = "\(.*\)"/\1/p;}' Cargo.lock)"
}

need_chromium() {
  has chromium && has chromedriver || debian "Chromium" chromium chromium-driver
}

need_test_tools() {
  need_chromium
  has firefox || has firefox-esr || debian "Firefox" firefox-esr
  PATH=$PATH:/usr/sbin
  has nginx || debian "nginx" nginx-light
  has curl && has ip || debian "curl or ip" curl iproute2
  if has wasm-pack && has geckodriver; then
    :
  elif has micromamba; then
    conda browser-tools wasm-pack geckodriver
  else
    has wasm-pack || crate wasm-pack wasm-pack 0.13.1
    has geckodriver || crate geckodriver geckodriver 0.36.0
  fi
}

# Starts a throwaway PostgreSQL on loopback until the script ends, and sets $postgres to its URL.
start_postgres() {
  compgen -G '/usr/lib/postgresql/*/bin/initdb' >/dev/null || has initdb || debian "PostgreSQL" postgresql
  local bin port
  bin=$(dirname "$(compgen -G '/usr/lib/postgresql/*/bin/initdb' | tail -n 1 || command -v initdb)")
  port=$(node -e 'const s = net.createServer().listen(0, "127.0.0.1", () => { console.log(`${s.address().port}`); s.close() })')
  postgres_data=$(mktemp -d)
  postgres_ctl=("$bin/pg_ctl" --silent --pgdata "$postgres_data")
  if ((EUID == 0)); then
    chown postgres "$postgres_data"
    postgres_ctl=(env --chdir=/ runuser -u postgres -- "${postgres_ctl[@]}")
  fi
  "${postgres_ctl[@]}" init -o "--auth=trust --username=postgres --encoding=UTF8 --locale=C --no-sync"
  "${postgres_ctl[@]}" start --log "$postgres_data/log" \
    -o "-p $port -c listen_addresses=127.0.0.1 -c unix_socket_directories= -c max_connections=300"
  trap '"${postgres_ctl[@]}" stop --mode immediate; rm -rf "$postgres_data"' EXIT
  postgres=postgres://postgres@127.0.0.1:$port/postgres
}
