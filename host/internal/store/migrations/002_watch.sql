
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

-- figures is JSON.
CREATE TABLE cycles (
    tool    TEXT NOT NULL,
    number  BIGINT NOT NULL,
    version TEXT NOT NULL REFERENCES versions (id),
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

-- What a tool had as a version went live. state is a copy of states.pairs, and
-- folders the name of a copy under kept/, or ''.
CREATE TABLE keepsakes (
    version TEXT PRIMARY KEY REFERENCES versions (id),
    time    TEXT NOT NULL,
    state   TEXT NOT NULL,
    folders TEXT NOT NULL
);
