-- One schema for SQLite and PostgreSQL: only TEXT and BIGINT, never NULL. Times are Unix milliseconds.

-- One row.
CREATE TABLE installation (
    -- A keyed hash that tells whether a master key is this database's.
    key_check TEXT PRIMARY KEY,
    -- Written by /healthz, to learn whether writes work.
    probed_at BIGINT NOT NULL
);

CREATE TABLE sites (
    id TEXT PRIMARY KEY,
    -- Grows with every change, so that each server sees when its copy is stale.
    version BIGINT NOT NULL,
    settings TEXT NOT NULL,
    -- Encrypted with the master key.
    secrets TEXT NOT NULL,
    -- The MCP server's last answer to tools/list; empty before the first.
    discovery TEXT NOT NULL,
    -- Conversations and calls from before this time have been added to activity.
    counted_until BIGINT NOT NULL DEFAULT 0,
    created_at BIGINT NOT NULL
);

CREATE TABLE merchant (
    -- Always 1: a server has one dashboard password.
    id BIGINT PRIMARY KEY,
    password_hash TEXT NOT NULL
);

-- What lets a browser into the dashboard.
CREATE TABLE passes (
    -- A keyed hash of the secret that the browser holds.
    id TEXT PRIMARY KEY,
    -- session, or link for a one-time link that sets the password.
    kind TEXT NOT NULL,
    expires_at BIGINT NOT NULL
);

CREATE TABLE sign_in_attempts (
    -- A browser, a network address, or all strangers together.
    source TEXT PRIMARY KEY,
    attempts BIGINT NOT NULL,
    expires_at BIGINT NOT NULL
);

CREATE TABLE origins (
    origin TEXT PRIMARY KEY,
    site_id TEXT NOT NULL REFERENCES sites ON DELETE CASCADE,
    position BIGINT NOT NULL
);

CREATE TABLE conversations (
    -- A hash of the conversation's secret.
    id TEXT PRIMARY KEY,
    site_id TEXT NOT NULL REFERENCES sites ON DELETE CASCADE,
    channel TEXT NOT NULL,
    lang TEXT NOT NULL,
    turn BIGINT NOT NULL,
    -- Zero while idle. A running turn keeps moving it; once past, any server closes the turn.
    deadline BIGINT NOT NULL,
    -- The last turn that was asked to stop.
    stopped_turn BIGINT NOT NULL DEFAULT 0,
    revision BIGINT NOT NULL,
    last_entry BIGINT NOT NULL,
    memory TEXT NOT NULL,
    created_at BIGINT NOT NULL,
    updated_at BIGINT NOT NULL
);
CREATE INDEX conversations_running ON conversations (deadline) WHERE deadline > 0;
CREATE INDEX conversations_by_site ON conversations (site_id, created_at);

CREATE TABLE entries (
    conversation_id TEXT NOT NULL REFERENCES conversations ON DELETE CASCADE,
    id BIGINT NOT NULL,
    revision BIGINT NOT NULL,
    -- What the shopper sees.
    body TEXT NOT NULL,
    -- What the model is told.
    told TEXT NOT NULL,
    created_at BIGINT NOT NULL,
    PRIMARY KEY (conversation_id, id)
);
CREATE INDEX entries_by_revision ON entries (conversation_id, revision);

CREATE TABLE confirmations (
    id TEXT PRIMARY KEY,
    conversation_id TEXT NOT NULL REFERENCES conversations ON DELETE CASCADE,
    turn BIGINT NOT NULL,
    entry BIGINT NOT NULL,
    endpoint TEXT NOT NULL,
    tool TEXT NOT NULL,
    arguments TEXT NOT NULL,
    -- Keyed hashes of the token and the user id; empty for a guest.
    credential TEXT NOT NULL,
    shopper TEXT NOT NULL,
    idempotency_key TEXT NOT NULL,
    state TEXT NOT NULL,
    expires_at BIGINT NOT NULL
);
CREATE INDEX confirmations_by_conversation ON confirmations (conversation_id);
CREATE INDEX confirmations_in_doubt ON confirmations (credential) WHERE state IN ('sending', 'unknown', 'errored');

CREATE TABLE calls (
    -- A write has its confirmation's id.
    id TEXT PRIMARY KEY,
    site_id TEXT NOT NULL REFERENCES sites ON DELETE CASCADE,
    at BIGINT NOT NULL,
    conversation_id TEXT NOT NULL,
    -- model, button, page_agent, signed_agent or server.
    asker TEXT NOT NULL,
    tool TEXT NOT NULL,
    is_write BIGINT NOT NULL,
    arguments TEXT NOT NULL,
    -- ok, failed, refused, sending or unknown.
    outcome TEXT NOT NULL,
    error_code TEXT NOT NULL,
    order_id TEXT NOT NULL,
    duration_ms BIGINT NOT NULL,
    notes TEXT NOT NULL
);
CREATE INDEX calls_by_site ON calls (site_id, at);
CREATE INDEX calls_by_conversation ON calls (conversation_id);
CREATE INDEX calls_loose ON calls (site_id, at) WHERE conversation_id = '' AND arguments <> '';

-- For the call log's filters. Most calls are reads that succeed, which all but the first leave out.
-- Given the two columns apart, SQLite prefers calls_by_site and reads every call to find a rare tool.
CREATE INDEX calls_by_tool ON calls ((site_id || tool), at);
CREATE INDEX calls_by_order ON calls (site_id, LOWER(order_id), at) WHERE order_id <> '';
CREATE INDEX calls_written ON calls (site_id, at, tool) WHERE is_write = 1;
CREATE INDEX calls_in_error ON calls (site_id, at, tool, outcome, error_code, is_write) WHERE outcome <> 'ok';
CREATE INDEX calls_unknown ON calls (site_id, at) WHERE outcome = 'unknown';

CREATE TABLE activity (
    site_id TEXT NOT NULL REFERENCES sites ON DELETE CASCADE,
    -- Days since 1970, in UTC.
    day BIGINT NOT NULL,
    conversations BIGINT NOT NULL,
    actions BIGINT NOT NULL,
    errors BIGINT NOT NULL,
    PRIMARY KEY (site_id, day)
);

CREATE TABLE card_checks (
    site_id TEXT NOT NULL REFERENCES sites ON DELETE CASCADE,
    origin TEXT NOT NULL,
    did TEXT NOT NULL,
    -- Empty where the origin confirms the DID.
    problem TEXT NOT NULL,
    at BIGINT NOT NULL,
    PRIMARY KEY (site_id, origin)
);

CREATE TABLE seen_messages (
    -- A keyed hash of the site, the sender and the messageId.
    id TEXT PRIMARY KEY,
    expires_at BIGINT NOT NULL
);

CREATE TABLE door_rates (
    site_id TEXT NOT NULL REFERENCES sites ON DELETE CASCADE,
    lane TEXT NOT NULL,
    -- Minutes since 1970.
    minute BIGINT NOT NULL,
    messages BIGINT NOT NULL,
    PRIMARY KEY (site_id, lane)
);

-- The merchant's decisions, which outlive conversations.
CREATE TABLE agents (
    site_id TEXT NOT NULL REFERENCES sites ON DELETE CASCADE,
    did TEXT NOT NULL,
    -- approved or blocked.
    standing TEXT NOT NULL,
    decided_at BIGINT NOT NULL,
    PRIMARY KEY (site_id, did)
);

-- Who each conversation on the signed channel is with.
CREATE TABLE correspondents (
    conversation_id TEXT PRIMARY KEY REFERENCES conversations ON DELETE CASCADE,
    site_id TEXT NOT NULL,
    did TEXT NOT NULL,
    held BIGINT NOT NULL,
    delivered BIGINT NOT NULL
);
CREATE INDEX correspondents_by_did ON correspondents (site_id, did);
CREATE INDEX correspondents_held ON correspondents (site_id) WHERE held > 0;

-- The latest key that each DID has delegated to, so that one it has replaced is refused.
CREATE TABLE delegations (
    site_id TEXT NOT NULL REFERENCES sites ON DELETE CASCADE,
    did TEXT NOT NULL,
    epoch BIGINT NOT NULL,
    signer TEXT NOT NULL,
    PRIMARY KEY (site_id, did)
);

CREATE TABLE receipts (
    confirmation_id TEXT PRIMARY KEY REFERENCES confirmations ON DELETE CASCADE,
    site_id TEXT NOT NULL,
    did TEXT NOT NULL,
    code TEXT NOT NULL,
    -- Signed messages, as JSON. The second is empty until the agent confirms.
    offer TEXT NOT NULL,
    acceptance TEXT NOT NULL,
    UNIQUE (site_id, did, code)
);

CREATE TABLE token_use (
    site_id TEXT NOT NULL REFERENCES sites ON DELETE CASCADE,
    -- Days since 1970, in UTC.
    day BIGINT NOT NULL,
    tokens BIGINT NOT NULL,
    PRIMARY KEY (site_id, day)
);

CREATE TABLE help_pages (
    site_id TEXT NOT NULL REFERENCES sites ON DELETE CASCADE,
    id TEXT NOT NULL,
    -- written, crawled or excluded.
    source TEXT NOT NULL,
    url TEXT NOT NULL,
    title TEXT NOT NULL,
    markdown TEXT NOT NULL,
    -- When it was last saved, or last seen by a crawl.
    updated_at BIGINT NOT NULL,
    PRIMARY KEY (site_id, id)
);

-- The latest crawl of each site that is crawled.
CREATE TABLE crawls (
    site_id TEXT PRIMARY KEY REFERENCES sites ON DELETE CASCADE,
    id TEXT NOT NULL,
    -- Zero once it has ended. A running crawl keeps moving it; once past, its server has gone.
    deadline BIGINT NOT NULL,
    pages BIGINT NOT NULL,
    waiting BIGINT NOT NULL,
    failed BIGINT NOT NULL,
    error TEXT NOT NULL,
    started_at BIGINT NOT NULL,
    -- When a server starts the next.
    due_at BIGINT NOT NULL
);

CREATE TABLE unanswered (
    conversation_id TEXT NOT NULL REFERENCES conversations ON DELETE CASCADE,
    turn BIGINT NOT NULL,
    site_id TEXT NOT NULL,
    question TEXT NOT NULL,
    at BIGINT NOT NULL,
    PRIMARY KEY (conversation_id, turn)
);
CREATE INDEX unanswered_by_site ON unanswered (site_id, at);

-- The conversations that are in the inbox.
CREATE TABLE threads (
    conversation_id TEXT PRIMARY KEY REFERENCES conversations ON DELETE CASCADE,
    site_id TEXT NOT NULL,
    -- unread, read or closed.
    state TEXT NOT NULL,
    -- away, awaited or joined: a copy of the conversation's memory, for lists.
    person TEXT NOT NULL,
    -- When waiting or a takeover ends by itself; zero while the person is away.
    lapses_at BIGINT NOT NULL,
    updated_at BIGINT NOT NULL
);
CREATE INDEX threads_by_site ON threads (site_id, state, updated_at);
CREATE INDEX threads_live ON threads (lapses_at) WHERE lapses_at > 0;

-- What shoppers have left for a person.
CREATE TABLE requests (
    id TEXT PRIMARY KEY,
    conversation_id TEXT NOT NULL REFERENCES conversations ON DELETE CASCADE,
    site_id TEXT NOT NULL,
    source TEXT NOT NULL,
    name TEXT NOT NULL,
    email TEXT NOT NULL,
    phone TEXT NOT NULL,
    message TEXT NOT NULL,
    page TEXT NOT NULL,
    at BIGINT NOT NULL
);
CREATE INDEX requests_by_conversation ON requests (conversation_id, at);
CREATE INDEX requests_by_site ON requests (site_id, source, at);

-- The webhook's queue. A payload is built from its request for each attempt, and never stored.
CREATE TABLE deliveries (
    request_id TEXT PRIMARY KEY REFERENCES requests ON DELETE CASCADE,
    site_id TEXT NOT NULL,
    -- pending, delivered or failed.
    state TEXT NOT NULL,
    attempts BIGINT NOT NULL,
    -- The next attempt; zero unless pending.
    due_at BIGINT NOT NULL,
    -- Why the last attempt failed.
    cause TEXT NOT NULL,
    created_at BIGINT NOT NULL
);
CREATE INDEX deliveries_due ON deliveries (due_at) WHERE due_at > 0;
CREATE INDEX deliveries_by_site ON deliveries (site_id, created_at);
