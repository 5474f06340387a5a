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

-- Scores, fuel and time are sums: over the scored calls, and over the measured ones.
ALTER TABLE shadows ADD COLUMN incomparable     BIGINT NOT NULL DEFAULT 0;
ALTER TABLE shadows ADD COLUMN dropped          BIGINT NOT NULL DEFAULT 0;
ALTER TABLE shadows ADD COLUMN different_writes BIGINT NOT NULL DEFAULT 0;
ALTER TABLE shadows ADD COLUMN live_empty       BIGINT NOT NULL DEFAULT 0;
ALTER TABLE shadows ADD COLUMN candidate_empty  BIGINT NOT NULL DEFAULT 0;
ALTER TABLE shadows ADD COLUMN scored           BIGINT NOT NULL DEFAULT 0;
ALTER TABLE shadows ADD COLUMN unscored         BIGINT NOT NULL DEFAULT 0;
ALTER TABLE shadows ADD COLUMN live_score       DOUBLE PRECISION NOT NULL DEFAULT 0;
ALTER TABLE shadows ADD COLUMN candidate_score  DOUBLE PRECISION NOT NULL DEFAULT 0;
ALTER TABLE shadows ADD COLUMN measured         BIGINT NOT NULL DEFAULT 0;
ALTER TABLE shadows ADD COLUMN live_fuel        BIGINT NOT NULL DEFAULT 0;
ALTER TABLE shadows ADD COLUMN candidate_fuel   BIGINT NOT NULL DEFAULT 0;
ALTER TABLE shadows ADD COLUMN live_ns          BIGINT NOT NULL DEFAULT 0;
ALTER TABLE shadows ADD COLUMN candidate_ns     BIGINT NOT NULL DEFAULT 0;

ALTER TABLE shadow_examples ADD COLUMN kind TEXT NOT NULL DEFAULT 'disagreement';
ALTER TABLE shadow_examples ADD COLUMN note TEXT NOT NULL DEFAULT '';

CREATE TABLE shadow_fields (
    candidate     TEXT NOT NULL,
    live          TEXT NOT NULL,
    path          TEXT NOT NULL,
    disagreements BIGINT NOT NULL,
    noise         BIGINT NOT NULL,
    PRIMARY KEY (candidate, live, path),
    FOREIGN KEY (candidate, live) REFERENCES shadows (candidate, live) ON DELETE CASCADE
);

-- What models have taken for a candidate in shadow, whichever version was live.
CREATE TABLE shadow_spending (
    candidate TEXT PRIMARY KEY REFERENCES versions (id),
    tokens    BIGINT NOT NULL,
    cost      DOUBLE PRECISION NOT NULL
);

CREATE TABLE canaries (
    candidate         TEXT PRIMARY KEY REFERENCES versions (id),
    live              TEXT NOT NULL REFERENCES versions (id),
    since             TEXT NOT NULL,
    live_calls        BIGINT NOT NULL DEFAULT 0,
    live_errors       BIGINT NOT NULL DEFAULT 0,
    live_invalid      BIGINT NOT NULL DEFAULT 0,
    candidate_calls   BIGINT NOT NULL DEFAULT 0,
    candidate_errors  BIGINT NOT NULL DEFAULT 0,
    candidate_invalid BIGINT NOT NULL DEFAULT 0
);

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

-- What servers have leased of a budget in one interval, less what they gave back.
-- cost is in billionths of a dollar. A row is removed some time after it ends.
CREATE TABLE budget_use (
    account TEXT NOT NULL,
    ends    TEXT NOT NULL,
    calls   BIGINT NOT NULL,
    tokens  BIGINT NOT NULL,
    cost    BIGINT NOT NULL,
    PRIMARY KEY (account, ends)
);
CREATE INDEX budget_use_by_end ON budget_use (ends);

-- The alarms that are open. The log has when each was raised and cleared.
CREATE TABLE alarms (
    tool     TEXT NOT NULL,
    upstream TEXT NOT NULL,
    code     TEXT NOT NULL,
    version  TEXT NOT NULL,
    message  TEXT NOT NULL,
    raised   TEXT NOT NULL,
    PRIMARY KEY (tool, upstream, code)
);

CREATE INDEX log_of_live ON log (tool, seq) WHERE to_state = 'live';

-- term is the seq of the entry that made the version live. figures is JSON.
CREATE TABLE cycles (
    tool    TEXT NOT NULL,
    number  BIGINT NOT NULL,
    version TEXT NOT NULL REFERENCES versions (id),
    term    BIGINT NOT NULL,
    time    TEXT NOT NULL,
    verdict TEXT NOT NULL,
    figures TEXT NOT NULL,
    PRIMARY KEY (tool, number)
);

-- When each background job last ran, or was first scheduled.
CREATE TABLE jobs (
    name TEXT PRIMARY KEY,
    time TEXT NOT NULL
);

-- What an audit compares with. content is JSON.
CREATE TABLE pins (
    kind    TEXT NOT NULL,
    name    TEXT NOT NULL,
    content TEXT NOT NULL,
    PRIMARY KEY (kind, name)
);

-- What a tool had when this version was last replaced. state is a copy of
-- states.pairs, and folders names a copy under kept/, or is ''.
CREATE TABLE kept (
    version TEXT PRIMARY KEY REFERENCES versions (id),
    time    TEXT NOT NULL,
    state   TEXT NOT NULL,
    folders TEXT NOT NULL
);

-- Versions whose calls may not save state, since a rollback from them restored it.
CREATE TABLE fenced (
    version TEXT PRIMARY KEY REFERENCES versions (id)
);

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
