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
