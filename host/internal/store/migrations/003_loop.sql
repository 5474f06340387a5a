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
