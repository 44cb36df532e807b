-- What the assistant has achieved on each day. These counts outlive the conversations.
CREATE TABLE tallies (
    site_id TEXT NOT NULL REFERENCES sites ON DELETE CASCADE,
    -- Days since 1970, in UTC.
    day BIGINT NOT NULL,
    -- question, unanswered, cart_addition, order or priced_order.
    name TEXT NOT NULL,
    -- Empty unless the orders are priced.
    currency TEXT NOT NULL,
    -- Spreads a count over several rows, so that a site's turns do not all wait for one.
    shard BIGINT NOT NULL,
    events BIGINT NOT NULL,
    -- In thousandths of the currency.
    amount BIGINT NOT NULL,
    PRIMARY KEY (site_id, day, name, currency, shard)
);
