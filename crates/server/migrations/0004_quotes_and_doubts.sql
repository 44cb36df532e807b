-- The products and prices that an order's card shows, as JSON.
ALTER TABLE confirmations ADD COLUMN quote TEXT NOT NULL DEFAULT '[]';

-- Writes that may have run, with one row for each way to recognise their shopper. A row outlives its
-- conversation, so it holds only random ids and keyed hashes.
CREATE TABLE doubts (
    confirmation_id TEXT NOT NULL,
    -- A keyed hash of the site, the tool, and a token, a browser or a user id.
    holder TEXT NOT NULL,
    -- Zero for a user id, which anyone can claim.
    is_proven BIGINT NOT NULL,
    -- A keyed hash of the arguments.
    fingerprint TEXT NOT NULL,
    idempotency_key TEXT NOT NULL,
    site_id TEXT NOT NULL REFERENCES sites ON DELETE CASCADE,
    expires_at BIGINT NOT NULL,
    PRIMARY KEY (confirmation_id, holder)
);
CREATE INDEX doubts_by_holder ON doubts (holder);
CREATE INDEX doubts_by_key ON doubts (idempotency_key);
DROP INDEX confirmations_in_doubt;

-- A tool that threw may have acted first.
UPDATE confirmations SET state = 'unknown' WHERE state = 'errored';

-- Closes the rows whose answer could not be logged at the time.
UPDATE calls SET outcome = COALESCE(
    (SELECT CASE state WHEN 'sending' THEN 'sending' WHEN 'done' THEN 'ok' WHEN 'failed' THEN 'failed' END
     FROM confirmations WHERE confirmations.id = calls.id),
    'unknown'
) WHERE outcome = 'sending';
