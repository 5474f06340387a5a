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
