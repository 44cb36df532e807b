#!/usr/bin/env bash
# Installs Webnav in each way that the manual offers, outside the checkout, and buys something through it.
# Run by `./build.sh test installs`. The installs from git take the last commit.
set -euo pipefail
cd "$(dirname "$0")/../.."
target=${CARGO_TARGET_DIR:-$PWD/target}
repository=file://$PWD
outside=$(mktemp -d)
trap 'rm -rf "$outside"' EXIT

(cd "$target/package" && shasum -a 256 --check SHA256SUMS)
tar -C "$outside" --strip-components 1 -xzf "$target"/package/*.tar.gz
WEBNAV_BIN=$outside/webnav npx --no-install playwright test e2e/purchase.spec.js

# Other people's crates are not built again. Ours are, and the widget with them, as for a user.
mkdir "$outside/target"
cp -Rp "$target"/{CACHEDIR.TAG,release} target/widget "$outside/target"
cargo clean --release --workspace --target-dir "$outside/target"
(cd "$outside" && WEBNAV_WIDGET_TARGET_DIR=$outside/target/widget \
  cargo install --locked --git "$repository" --root "$outside/cargo" --target-dir "$outside/target" webnav)
WEBNAV_BIN=$outside/cargo/bin/webnav npx --no-install playwright test e2e/purchase.spec.js

WEBNAV_BIN=$outside/webnav NPM_SOURCES="$(echo "$target"/package/*.tgz) git+$repository" \
  npx --no-install playwright test --config tests/installs
