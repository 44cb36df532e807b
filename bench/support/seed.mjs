// SQL that fills a site with a history, on SQLite and on PostgreSQL.

const SPAN = 85 * 86_400_000;

/** `rows` conversations and as many calls, spread evenly over the 85 days before the last hour. */
export function history(site, rows) {
  const end = Date.now() - 3_600_000;
  const numbers = `WITH RECURSIVE n (i) AS (SELECT CAST(1 AS BIGINT) UNION ALL SELECT i + 1 FROM n WHERE i < ${rows})`;
  const at = `${end - SPAN} + i * ${SPAN} / ${rows}`;
  // Real ids are hashes, so these are scattered over the index too.
  const id = "'c' || (i * 2654435761 % 4294967311)";
  const isWrite = "i % 10 = 0";
  const fails = "i % 19 = 0";
  const opening = JSON.stringify({ id: 1, revision: 1, speaker: "shopper", text: [{ text: "Where is my parcel?" }] });
  return `BEGIN;
    ${numbers} INSERT INTO conversations (id, site_id, channel, lang, turn, deadline, revision, last_entry, memory, created_at, updated_at)
    SELECT ${id}, '${site}', 'widget', 'en', 1, 0, 1, 1, '{}', ${at}, ${at} FROM n;

    INSERT INTO entries (conversation_id, id, revision, body, told, created_at)
    SELECT id, 1, 1, '${opening}', '[]', created_at FROM conversations ORDER BY id;

    ${numbers} INSERT INTO unanswered (conversation_id, turn, site_id, question, at)
    SELECT ${id}, 1, '${site}', 'Do you sell number ' || (i % 97) || '?', ${at} FROM n WHERE i % 20 = 0;

    ${numbers} INSERT INTO calls (id, site_id, at, conversation_id, asker, tool, is_write, arguments, outcome, error_code, order_id, duration_ms, notes)
    SELECT ${id}, '${site}', ${at}, ${id}, 'model',
      CASE WHEN i = 1 THEN 'rare_tool' WHEN ${isWrite} THEN 'create_order' WHEN i % 2 = 0 THEN 'query_order' ELSE 'list_products' END,
      CASE WHEN ${isWrite} THEN 1 ELSE 0 END,
      CASE WHEN i % 2 = 0 THEN '{"order_id":"SO-' || i || '"}' ELSE '{}' END,
      CASE WHEN i = 3 THEN 'refused' WHEN ${fails} AND i % 100 = 0 THEN 'unknown' WHEN ${fails} THEN 'failed' ELSE 'ok' END,
      CASE WHEN i = 3 THEN 'NO_SUCH_TOOL' WHEN ${fails} THEN 'MCP_TIMEOUT' ELSE '' END,
      CASE WHEN i % 2 = 0 THEN 'SO-' || i ELSE '' END, 20 + i % 300, '' FROM n;

    INSERT INTO token_use (site_id, day, tokens) SELECT site_id, created_at / 86400000, COUNT(*) * 900 FROM conversations GROUP BY 1, 2;
    COMMIT;`;
}
