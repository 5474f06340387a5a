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
	grounds     TEXT NOT NULL, -- stands for the corpus and rubric
	result      TEXT NOT NULL, -- JSON
	scores      TEXT NOT NULL, -- a blob's hash: the score of each dev case; empty unless all were run
	version     TEXT NOT NULL  -- empty until it is proposed
);
CREATE INDEX tries_by_tool ON tries (tool, number);
CREATE INDEX tries_by_fingerprint ON tries (tool, fingerprint);

-- The hashes of the groups and inputs that are dev for good, whatever the corpus says.
CREATE TABLE dev_marks (
	tool TEXT NOT NULL,
	mark TEXT NOT NULL,
	PRIMARY KEY (tool, mark)
);
