-- args, output, trace and tape are compressed with zstd where they are large.
-- size is about the bytes that a call and its feedback take.
CREATE TABLE calls (
    id       TEXT PRIMARY KEY,
    time     TEXT NOT NULL,
    caller   TEXT NOT NULL,
    tool     TEXT NOT NULL,
    version  TEXT NOT NULL,
    status   TEXT NOT NULL,
    code     TEXT NOT NULL,
    fuel     BIGINT NOT NULL,
    tokens   BIGINT NOT NULL,
    cost     DOUBLE PRECISION NOT NULL,
    elapsed  BIGINT NOT NULL,
    redacted BOOLEAN NOT NULL,
    size     BIGINT NOT NULL,
    flags    TEXT NOT NULL,
    message  TEXT NOT NULL,
    args     BLOB,
    output   BLOB,
    trace    BLOB,
    tape     BLOB
);
CREATE INDEX calls_by_time ON calls (time, version, caller);
CREATE INDEX calls_by_tool ON calls (tool, time, version, caller);
CREATE INDEX calls_in_error ON calls (time) WHERE status <> 'ok';
CREATE INDEX calls_in_error_by_tool ON calls (tool, time) WHERE status <> 'ok';
CREATE INDEX calls_flagged ON calls (time) WHERE flags <> '';
CREATE INDEX calls_flagged_by_tool ON calls (tool, time) WHERE flags <> '';

-- The sum of calls.size.
CREATE TABLE calls_size (
    one   INTEGER PRIMARY KEY CHECK (one = 1),
    bytes BIGINT NOT NULL
);
INSERT INTO calls_size VALUES (1, 0);

CREATE TABLE call_counts (
    tool    TEXT NOT NULL,
    version TEXT NOT NULL,
    time    TEXT NOT NULL, -- the start of a minute
    calls   BIGINT NOT NULL,
    errors  BIGINT NOT NULL,
    PRIMARY KEY (tool, version, time)
);
CREATE INDEX call_counts_by_time ON call_counts (time);

-- counts is true of each author's latest score on a call.
CREATE TABLE feedback (
    call_id    TEXT NOT NULL REFERENCES calls (id) ON DELETE CASCADE,
    number     BIGINT NOT NULL,
    given      TEXT NOT NULL,
    author     TEXT NOT NULL,
    end_user   TEXT NOT NULL,
    score      DOUBLE PRECISION,
    counts     BOOLEAN NOT NULL,
    altered    BOOLEAN NOT NULL, -- by redaction
    comment    TEXT NOT NULL,
    correction BLOB,
    PRIMARY KEY (call_id, number)
);

-- Corrections that a person chose not to make cases of.
CREATE TABLE declined (
    correction TEXT PRIMARY KEY
);
