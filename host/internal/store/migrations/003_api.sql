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
