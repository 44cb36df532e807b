# Finds or installs what comes from the system's package manager. Only commands that a person runs source
# this, after tools.sh; the server's build script never does.

# debian WHAT PACKAGE...: installs Debian's packages as root, and otherwise says how.
debian() {
  local what=$1
  shift
  has apt-get && ((EUID == 0)) || fail "$what is missing. On Debian: sudo apt-get install $*"
  apt-get update -qq
  DEBIAN_FRONTEND=noninteractive apt-get install --yes -qq --no-install-recommends "$@" >/dev/null
}

need_c_compiler() {
  has cc || debian "A C compiler" build-essential
}

need_chromium() {
  has chromium && has chromedriver || debian "Chromium" chromium chromium-driver
}

need_test_tools() {
  need_chromium
  has firefox || has firefox-esr || debian "Firefox" firefox-esr
  PATH=$PATH:/usr/sbin
  has nginx || debian "nginx" nginx-light
  python3 -c 'import aiosmtpd' 2>/dev/null || /usr/bin/python3 -c 'import aiosmtpd' 2>/dev/null ||
    debian "Python's aiosmtpd" python3-aiosmtpd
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
