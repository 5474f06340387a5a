-- Served calls that wait for a person, or did. A number is never used twice, so an
-- answer cannot reach another call than the one that its author saw.
CREATE TABLE confirmations (
    number  BIGINT PRIMARY KEY,
    id      TEXT NOT NULL UNIQUE,
    tool    TEXT NOT NULL,
    caller  TEXT NOT NULL,
    via     TEXT NOT NULL,
    args    TEXT NOT NULL, -- erased when the call stops waiting
    created TEXT NOT NULL,
    expires TEXT NOT NULL,
    answer  TEXT NOT NULL  -- JSON; empty while it waits
);

CREATE INDEX confirmations_waiting ON confirmations (expires) WHERE answer = '';
