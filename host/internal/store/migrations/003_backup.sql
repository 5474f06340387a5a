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

