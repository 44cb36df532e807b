#!/usr/bin/env bash
# Installs Webnav in each way that the manual offers, outside the checkout, and buys something through it.
# Run by `./build.sh test installs`.
set -euo pipefail
cd "$(dirname "$0")/../.."
target=${CARGO_TARGET_DIR:-$PWD/target}
outside=$(mktemp -d)
trap 'rm -rf "$outside"' EXIT

# A repository of the files as they stand, since the checkout may be shallow or have changes.
repository=file://$outside/source
git init --quiet --bare --initial-branch main "$outside/source"
snapshot=(git --git-dir "$outside/source" --work-tree . -c user.name=Webnav -c user.email=test@example.com)
"${snapshot[@]}" add --all
"${snapshot[@]}" commit --quiet --no-gpg-sign --no-verify --message "Install this"

(cd "$target/package" && shasum -a 256 --check SHA256SUMS)
tar -C "$outside" --strip-components 1 -xzf "$target"/package/*.tar.gz
WEBNAV_BIN=$outside/webnav npx --no-install playwright test e2e/purchase.spec.js

# Other people's crates are not built again. Ours are, and the widget with them, as for a user.
mkdir "$outside/target"
cp -Rp "$target/release" target/widget target/widget/CACHEDIR.TAG "$outside/target"
cargo clean --release --workspace --target-dir "$outside/target"
(cd "$outside" && WEBNAV_WIDGET_TARGET_DIR=$outside/target/widget \
  cargo install --locked --git "$repository" --root "$outside/cargo" --target-dir "$outside/target" webnav)
WEBNAV_BIN=$outside/cargo/bin/webnav npx --no-install playwright test e2e/purchase.spec.js

WEBNAV_BIN=$outside/webnav NPM_SOURCES="$(echo "$target"/package/*.tgz) git+$repository" \
  npx --no-install playwright test --config tests/installs
