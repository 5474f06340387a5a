-- What waits for a person. subject is the hash of a blob, and so is answer once
-- there is one. content keeps the same question from being asked twice.
CREATE TABLE queue (
    id      TEXT PRIMARY KEY,
    number  BIGINT NOT NULL UNIQUE,
    kind    TEXT NOT NULL,
    tool    TEXT NOT NULL,
    version TEXT NOT NULL,
    created TEXT NOT NULL,
    content TEXT NOT NULL UNIQUE,
    subject TEXT NOT NULL,
    answer  TEXT NOT NULL
);
