#!/usr/bin/env bash
# Writes the stored database that later releases must open, by using the product, and checks it.
set -euo pipefail
cd "$(dirname "$0")/.."

WEBNAV_WRITE_FIXTURE=1 cargo test --test server fixture::a_database_filled_by_use
cargo test --test server fixture::every_stored_database
