-- How far each hook, and git, has followed the log.
CREATE TABLE cursors (
    receiver TEXT PRIMARY KEY, -- a hash of what airlock.yaml says of it, which is no blob's
    seq      BIGINT NOT NULL,  -- of the last entry that it is done with
    trouble  TEXT NOT NULL     -- JSON
);
