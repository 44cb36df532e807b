#!/usr/bin/env bash
# The official suite's client scenarios. Started by run.sh, which sets CONFORMANCE_CLIENT and CONFORMANCE_NODE.
set -euo pipefail
cd "$(dirname "$0")"

scenarios=(
  "initialize 2025-11-25"
  "tools_call 2025-06-18"
  "tools_call 2025-11-25"
  "tools_call 2026-07-28"
  "sse-retry 2025-11-25"
  "request-metadata 2026-07-28"
  "http-standard-headers 2026-07-28"
  "http-custom-headers 2026-07-28"
  "http-invalid-tool-headers 2026-07-28"
  "json-schema-ref-no-deref 2026-07-28"
  "json-schema-2020-12-preservation 2025-11-25"
  "json-schema-2020-12-preservation 2026-07-28"
)

failed=0
for entry in "${scenarios[@]}"; do
  read -r scenario version <<<"$entry"
  # The suite hands the command to a shell, which expands the variable.
  # shellcheck disable=SC2016
  if output=$("$CONFORMANCE_NODE" node_modules/@modelcontextprotocol/conformance/dist/index.js client \
    --command '"$CONFORMANCE_CLIENT"' --scenario "$scenario" --spec-version "$version" 2>&1) &&
    summary=$(grep -E '^Passed: [1-9].* 0 failed, 0 warnings' <<<"$output"); then
    echo "ok    $entry: $summary"
  else
    printf 'FAIL  %s\n%s\n' "$entry" "$output"
    failed=1
  fi
done
exit "$failed"
