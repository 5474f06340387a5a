-- When an example was kept, for retention. Older ones count from their window's start.
ALTER TABLE shadow_examples ADD COLUMN time TEXT NOT NULL DEFAULT '';
UPDATE shadow_examples SET time = (
    SELECT since FROM shadows WHERE shadows.candidate = shadow_examples.candidate AND shadows.live = shadow_examples.live
);
CREATE INDEX shadow_examples_by_time ON shadow_examples (time);

-- Whether a call has feedback, so that the latest such are found without reading it all.
ALTER TABLE calls ADD COLUMN has_feedback BOOLEAN NOT NULL DEFAULT FALSE;
UPDATE calls SET has_feedback = TRUE WHERE id IN (SELECT call_id FROM feedback);
CREATE INDEX calls_with_feedback ON calls (time) WHERE has_feedback;
CREATE INDEX calls_with_feedback_by_tool ON calls (tool, time, version, id) WHERE has_feedback;

-- kind is '' for a rewrite. provenance is JSON.
ALTER TABLE versions ADD COLUMN kind TEXT NOT NULL DEFAULT '';
ALTER TABLE versions ADD COLUMN provenance TEXT NOT NULL DEFAULT '{}';
CREATE INDEX versions_by_kind ON versions (kind, number) WHERE kind <> '';

-- What a tool's critics made of a candidate, beside the verdict with this basis.
-- critics identifies them, and is no blob's hash. findings is JSON.
CREATE TABLE critiques (
    basis    TEXT PRIMARY KEY,
    critics  TEXT NOT NULL,
    findings TEXT NOT NULL
);

-- How each tool was judged and what it was granted, when that was last seen.
CREATE TABLE setups (
    tool     TEXT PRIMARY KEY,
    settings TEXT NOT NULL, -- JSON
    corpus   TEXT NOT NULL, -- the corpus's own hash, which is no blob's
    stamp    TEXT NOT NULL, -- of the corpus's file
    cases    TEXT NOT NULL  -- the hash of a blob, or ''
);
CREATE INDEX log_of_changes ON log (tool, seq) WHERE action = 'change';

-- Outputs for a person to rate. One of a served call holds only the call's ID, so it
-- shows no more than the record does, and for no longer. A row is never removed.
CREATE TABLE samples (
    id        TEXT PRIMARY KEY,
    number    BIGINT NOT NULL UNIQUE,
    tool      TEXT NOT NULL,
    version   TEXT NOT NULL REFERENCES versions (id),
    drawn     TEXT NOT NULL,
    call_id   TEXT NOT NULL,
    case_id   TEXT NOT NULL,
    input     BLOB,             -- of a case; compressed with zstd where it is large
    output    BLOB,             -- likewise
    automatic DOUBLE PRECISION, -- the scorers' score of this output
    corpus    DOUBLE PRECISION, -- the version's score when it was drawn
    state     TEXT NOT NULL,    -- waiting, dropped, rated, or accepted once a suspension is lifted
    score     DOUBLE PRECISION NOT NULL DEFAULT 0,
    author    TEXT NOT NULL DEFAULT '',
    rated     TEXT NOT NULL,    -- drawn, until it is rated
    comment   TEXT NOT NULL DEFAULT ''
);
CREATE INDEX samples_by_tool ON samples (tool, state, number);
CREATE INDEX samples_by_version ON samples (version, number);

-- The best score that each recorded result has: by a rating (source 3), by feedback (2)
-- or by label-free scorers (1). It lets status read a few rows, however many there are.
CREATE TABLE call_scores (
    call_id TEXT PRIMARY KEY REFERENCES calls (id) ON DELETE CASCADE,
    version TEXT NOT NULL,
    time    TEXT NOT NULL, -- of the call
    source  BIGINT NOT NULL,
    score   DOUBLE PRECISION NOT NULL
);
CREATE INDEX call_scores_by_version ON call_scores (version, time, score);
CREATE INDEX calls_objected_to ON calls (tool, version, time) WHERE flags <> '' AND status IN ('ok', 'blocked');

INSERT INTO call_scores (call_id, version, time, source, score)
SELECT id, version, time, 2, AVG(score) FROM feedback CROSS JOIN calls
WHERE id = call_id AND counts AND status = 'ok' AND flags = '' GROUP BY id;

CREATE TRIGGER feedback_scores_its_call AFTER INSERT ON feedback WHEN NEW.counts
BEGIN
    INSERT INTO call_scores (call_id, version, time, source, score)
    SELECT id, version, time, 2, (SELECT AVG(score) FROM feedback WHERE call_id = NEW.call_id AND counts)
    FROM calls WHERE id = NEW.call_id AND status = 'ok' AND flags = ''
    ON CONFLICT (call_id) DO UPDATE SET source = 2, score = excluded.score WHERE call_scores.source <= 2;
END;

-- An item that was made from a served call expires with the retention, and then refers
-- to blobs that hold nothing of the call. lasting marks one that was found to be a case's.
ALTER TABLE queue ADD COLUMN expired BOOLEAN NOT NULL DEFAULT FALSE;
ALTER TABLE queue ADD COLUMN lasting BOOLEAN NOT NULL DEFAULT FALSE;

-- Source that was built and scored on dev cases. A try is not a version, and is not logged.
CREATE TABLE tries (
	number      BIGINT PRIMARY KEY,
	id          TEXT NOT NULL UNIQUE,
	tool        TEXT NOT NULL,
	parent      TEXT NOT NULL, -- the ID of a version or try
	author      TEXT NOT NULL,
	origin      TEXT NOT NULL,
	run         TEXT NOT NULL,
	note        TEXT NOT NULL,
	created     TEXT NOT NULL,
	unconfined  BOOLEAN NOT NULL,
	source      TEXT NOT NULL, -- a blob's hash
	contract    TEXT NOT NULL, -- a blob's hash: its contract.yaml; empty if it has the live contract
	fingerprint TEXT NOT NULL, -- of source and contract, less white space and comments
	grounds     TEXT NOT NULL, -- stands for the corpus, the rubric and the live contract
	result      TEXT NOT NULL, -- JSON
	report      TEXT NOT NULL, -- a blob's hash: what it made of each case that was run; empty if none was
	scores      TEXT NOT NULL, -- a blob's hash: the score of each dev case; empty unless all were run
	faced       TEXT NOT NULL, -- the version that was live when it was last proposed
	version     TEXT NOT NULL  -- what it was proposed as
);
CREATE INDEX tries_by_tool ON tries (tool, number);
CREATE INDEX tries_by_fingerprint ON tries (tool, fingerprint);

-- The hashes of the groups and inputs that are dev for good, whatever the corpus says.
CREATE TABLE dev_marks (
	tool TEXT NOT NULL,
	mark TEXT NOT NULL,
	PRIMARY KEY (tool, mark)
);

-- Runs of `airlock improve`. tokens and cost are written before each request to a model,
-- and content, which is JSON, once a round.
CREATE TABLE improvements (
    id      TEXT PRIMARY KEY,
    number  BIGINT NOT NULL UNIQUE,
    tool    TEXT NOT NULL,
    tokens  BIGINT NOT NULL,
    cost    DOUBLE PRECISION NOT NULL,
    content TEXT NOT NULL
);

CREATE INDEX improvements_by_tool ON improvements (tool, number);

-- content is JSON.
CREATE TABLE rounds (
    improvement TEXT NOT NULL REFERENCES improvements (id),
    number      BIGINT NOT NULL,
    content     TEXT NOT NULL,
    PRIMARY KEY (improvement, number)
);

-- The tries that later rounds may start from. content is JSON, and names tries that must be kept.
CREATE TABLE archives (
    tool    TEXT NOT NULL,
    goal    TEXT NOT NULL,
    content TEXT NOT NULL,
    PRIMARY KEY (tool, goal)
);

-- A tool's served calls, recorded or not, summed by the hour. latencies is JSON.
CREATE TABLE call_usage (
    tool      TEXT NOT NULL,
    time      TEXT NOT NULL, -- the start of an hour
    tokens    BIGINT NOT NULL,
    cost      DOUBLE PRECISION NOT NULL,
    latencies TEXT NOT NULL,
    PRIMARY KEY (tool, time)
);

-- Codes that each log in to the console once. hash is that of the code, which is kept
-- nowhere, and is no blob's.
CREATE TABLE login_codes (
    hash     TEXT PRIMARY KEY,
    reviewer TEXT NOT NULL,
    expires  TEXT NOT NULL
);

-- How far each hook, and git, has followed the log.
CREATE TABLE cursors (
    receiver TEXT PRIMARY KEY, -- a hash of what airlock.yaml says of it, which is no blob's
    seq      BIGINT NOT NULL,  -- of the last entry that it is done with
    trouble  TEXT NOT NULL     -- JSON
);

-- A server asks for these several times a second.
CREATE INDEX versions_on_trial ON versions (tool, id) WHERE state IN ('shadow', 'canary');

-- The last number that a table has used, where a restore or gc has since removed its row.
CREATE TABLE numbers (
    name TEXT PRIMARY KEY,
    used BIGINT NOT NULL
);

-- The modules that gc has given up. One counts only while all its versions are turned away.
CREATE TABLE freed_modules (
    module TEXT PRIMARY KEY
);

-- An attempt outlives a restore that takes its version away, so it loses its foreign key.
ALTER TABLE attempts RENAME TO attempts_of_format_2;
CREATE TABLE attempts (
    tool          TEXT NOT NULL,
    number        BIGINT NOT NULL,
    version       TEXT NOT NULL,
    basis         TEXT NOT NULL,
    hidden_groups TEXT NOT NULL,
    wealth        DOUBLE PRECISION NOT NULL,
    fails         BIGINT NOT NULL,
    outcome       TEXT NOT NULL,
    PRIMARY KEY (tool, number)
);
INSERT INTO attempts SELECT * FROM attempts_of_format_2;
DROP TABLE attempts_of_format_2;

CREATE TRIGGER attempts_no_delete BEFORE DELETE ON attempts
BEGIN SELECT RAISE(ABORT, 'nothing resets a ledger'); END;

