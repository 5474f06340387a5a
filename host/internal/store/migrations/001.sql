-- Hashes are SHA-256 in hex, times are RFC 3339 in UTC, and '' means none.
-- States and actions have no CHECK, so that a later format can add some.

CREATE TABLE versions (
    id       TEXT PRIMARY KEY,
    number   BIGINT NOT NULL UNIQUE,
    tool     TEXT NOT NULL,
    parent   TEXT NOT NULL,
    author   TEXT NOT NULL,
    origin   TEXT NOT NULL,
    created  TEXT NOT NULL,
    source   TEXT NOT NULL,
    module   TEXT NOT NULL,
    contract TEXT NOT NULL,
    request  TEXT NOT NULL,
    content  TEXT NOT NULL,
    state    TEXT NOT NULL,
    route    TEXT NOT NULL,
    reasons  TEXT NOT NULL,
    baseline BOOLEAN NOT NULL,
    previous TEXT NOT NULL,
    basis    TEXT NOT NULL,
    evidence TEXT NOT NULL,
    hidden   TEXT NOT NULL,
    UNIQUE (tool, state, id)
);
CREATE UNIQUE INDEX one_live_version ON versions (tool) WHERE state = 'live';
CREATE UNIQUE INDEX one_baseline ON versions (tool) WHERE baseline;

-- one_live_version allows at most one. This key, checked at commit, demands at
-- least one for as long as the tool has a row here.
CREATE TABLE tools (
    name  TEXT PRIMARY KEY,
    live  TEXT NOT NULL,
    state TEXT NOT NULL DEFAULT 'live' CHECK (state = 'live'),
    FOREIGN KEY (name, state, live) REFERENCES versions (tool, state, id) DEFERRABLE INITIALLY DEFERRED
);

-- wealth and fails are the ledger as it stood before the attempt.
CREATE TABLE attempts (
    tool          TEXT NOT NULL,
    number        BIGINT NOT NULL,
    version       TEXT NOT NULL REFERENCES versions (id),
    basis         TEXT NOT NULL,
    hidden_groups TEXT NOT NULL,
    wealth        DOUBLE PRECISION NOT NULL,
    fails         BIGINT NOT NULL,
    outcome       TEXT NOT NULL,
    PRIMARY KEY (tool, number)
);

CREATE TABLE verdicts (
    basis    TEXT PRIMARY KEY,
    evidence TEXT NOT NULL,
    hidden   TEXT NOT NULL
);

CREATE TABLE scores (
    version TEXT NOT NULL REFERENCES versions (id),
    corpus  TEXT NOT NULL,
    rubric  TEXT NOT NULL,
    split   TEXT NOT NULL,
    time    TEXT NOT NULL,
    cases   BIGINT NOT NULL,
    mean    DOUBLE PRECISION NOT NULL,
    PRIMARY KEY (version, corpus, rubric, split)
);

CREATE TABLE shadows (
    candidate         TEXT NOT NULL REFERENCES versions (id),
    live              TEXT NOT NULL REFERENCES versions (id),
    since             TEXT NOT NULL,
    calls             BIGINT NOT NULL,
    live_errors       BIGINT NOT NULL,
    candidate_errors  BIGINT NOT NULL,
    live_invalid      BIGINT NOT NULL,
    candidate_invalid BIGINT NOT NULL,
    disagreements     BIGINT NOT NULL,
    PRIMARY KEY (candidate, live)
);

CREATE TABLE shadow_examples (
    candidate        TEXT NOT NULL,
    live             TEXT NOT NULL,
    number           BIGINT NOT NULL,
    input            TEXT NOT NULL,
    live_output      TEXT NOT NULL,
    candidate_output TEXT NOT NULL,
    PRIMARY KEY (candidate, live, number),
    FOREIGN KEY (candidate, live) REFERENCES shadows (candidate, live) ON DELETE CASCADE
);

-- pairs is a JSON list of [key, value], each in base64.
CREATE TABLE states (
    tool  TEXT PRIMARY KEY,
    pairs TEXT NOT NULL
);

CREATE TABLE log (
    seq        BIGINT PRIMARY KEY,
    time       TEXT NOT NULL,
    actor      TEXT NOT NULL,
    action     TEXT NOT NULL,
    reason     TEXT NOT NULL,
    tool       TEXT NOT NULL,
    version    TEXT NOT NULL,
    from_state TEXT NOT NULL,
    to_state   TEXT NOT NULL,
    record     TEXT NOT NULL,
    hash       TEXT NOT NULL
);
CREATE INDEX log_by_version ON log (version, seq);

CREATE TABLE log_head (
    one  INTEGER PRIMARY KEY CHECK (one = 1),
    seq  BIGINT NOT NULL,
    hash TEXT NOT NULL
);
INSERT INTO log_head VALUES (1, 0, '');

CREATE TRIGGER log_no_update BEFORE UPDATE ON log
BEGIN SELECT RAISE(ABORT, 'the log is append-only'); END;

CREATE TRIGGER log_no_delete BEFORE DELETE ON log
BEGIN SELECT RAISE(ABORT, 'the log is append-only'); END;

-- INSERT OR REPLACE would get past the two above.
CREATE TRIGGER log_no_replace BEFORE INSERT ON log WHEN NEW.seq <= (SELECT MAX(seq) FROM log)
BEGIN SELECT RAISE(ABORT, 'the log is append-only'); END;

CREATE TRIGGER attempts_no_delete BEFORE DELETE ON attempts
BEGIN SELECT RAISE(ABORT, 'nothing resets a ledger'); END;
