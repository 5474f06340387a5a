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
