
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
