-- The people who may sign in to the dashboard.
CREATE TABLE accounts (
    id TEXT PRIMARY KEY,
    -- The first owner has neither a name nor an email until they give one.
    name TEXT NOT NULL,
    email TEXT NOT NULL UNIQUE,
    -- owner or staff.
    role TEXT NOT NULL,
    -- Empty until the account's link has been used.
    password_hash TEXT NOT NULL,
    created_at BIGINT NOT NULL
);

INSERT INTO accounts (id, name, email, role, password_hash, created_at)
VALUES ('first', '', '', 'owner', COALESCE((SELECT password_hash FROM merchant), ''), 0);
DROP TABLE merchant;

-- The sites whose inbox and conversations a member of staff may open. Owners need no rows.
CREATE TABLE account_sites (
    account_id TEXT NOT NULL REFERENCES accounts ON DELETE CASCADE,
    site_id TEXT NOT NULL REFERENCES sites ON DELETE CASCADE,
    PRIMARY KEY (account_id, site_id)
);

ALTER TABLE passes ADD COLUMN account_id TEXT NOT NULL DEFAULT 'first';
