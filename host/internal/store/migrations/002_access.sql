
-- hash is that of the secret, which is kept nowhere. A row is never removed.
CREATE TABLE tokens (
    id      TEXT PRIMARY KEY,
    number  BIGINT NOT NULL UNIQUE,
    name    TEXT NOT NULL,
    role    TEXT NOT NULL,
    hash    TEXT NOT NULL UNIQUE,
    created TEXT NOT NULL,
    expires TEXT NOT NULL,
    revoked BOOLEAN NOT NULL
);
