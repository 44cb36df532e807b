-- The start of the thread's latest message, and who wrote it: a member of staff, or nobody for the shopper.
ALTER TABLE threads ADD COLUMN preview TEXT NOT NULL DEFAULT '';
ALTER TABLE threads ADD COLUMN preview_author TEXT NOT NULL DEFAULT '';
-- The conversation's revision at the staff's latest reply, and the revision up to which replies have been seen.
ALTER TABLE threads ADD COLUMN replied BIGINT NOT NULL DEFAULT 0;
ALTER TABLE threads ADD COLUMN seen BIGINT NOT NULL DEFAULT 0;

-- What the staff and the shopper wrote to each other, apart from the rest of the conversation.
CREATE TABLE messages (
    conversation_id TEXT NOT NULL REFERENCES conversations ON DELETE CASCADE,
    revision BIGINT NOT NULL,
    from_staff BIGINT NOT NULL,
    author TEXT NOT NULL,
    body TEXT NOT NULL,
    at BIGINT NOT NULL,
    PRIMARY KEY (conversation_id, revision)
);

-- Who has a thread on their screen.
CREATE TABLE viewers (
    conversation_id TEXT NOT NULL REFERENCES conversations ON DELETE CASCADE,
    account_id TEXT NOT NULL REFERENCES accounts ON DELETE CASCADE,
    at BIGINT NOT NULL,
    PRIMARY KEY (conversation_id, account_id)
);

-- The queue of webhooks and mail. What is sent is built from its subject for each attempt, and never stored.
CREATE TABLE outbox (
    -- webhook, request, answer, unknown_write or reply.
    kind TEXT NOT NULL,
    -- The id of the request, the reply or the call.
    subject TEXT NOT NULL,
    site_id TEXT NOT NULL,
    conversation_id TEXT NOT NULL REFERENCES conversations ON DELETE CASCADE,
    -- Whatever is due in one lane goes out as one message.
    lane TEXT NOT NULL,
    -- pending, delivered or failed.
    state TEXT NOT NULL,
    attempts BIGINT NOT NULL,
    -- The attempt that is running, or that succeeded, and when it began.
    claim TEXT NOT NULL,
    claimed_at BIGINT NOT NULL,
    -- The next attempt; zero unless pending.
    due_at BIGINT NOT NULL,
    -- Why the last attempt failed.
    cause TEXT NOT NULL,
    created_at BIGINT NOT NULL,
    PRIMARY KEY (kind, subject)
);
CREATE INDEX outbox_due ON outbox (due_at) WHERE due_at > 0;
CREATE INDEX outbox_by_lane ON outbox (lane, claimed_at);
CREATE INDEX outbox_by_site ON outbox (site_id, created_at);
CREATE INDEX outbox_by_conversation ON outbox (conversation_id);

INSERT INTO outbox
    (kind, subject, site_id, conversation_id, lane, state, attempts, claim, claimed_at, due_at, cause, created_at)
SELECT 'webhook', request_id, deliveries.site_id, conversation_id, request_id, state, attempts, '', 0, due_at, cause, created_at
FROM deliveries JOIN requests ON id = request_id;
DROP TABLE deliveries;
