# Finds or installs what the widget's build needs. Source it from the project's root.
# Whatever it installs goes into one cache folder or into rustup, once, and never into the system.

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
    rustup component add rust-src || true
  fi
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

# Runs cargo with the oldest Rust that Cargo.toml promises, in a folder of its own.
oldest_cargo() (
  local version
  version=$(sed -n 's/^rust-version = "\(.*\)"/\1/p' Cargo.toml)
  export CARGO_TARGET_DIR=${CARGO_TARGET_DIR:-$PWD/target}/rust-$version
  if has micromamba; then
    conda "rust-oldest-$version" "rust=$version"
    cargo "$@"
  else
    rustup run --install "$version" cargo "$@"
  fi
)
