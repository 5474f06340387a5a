
-- What servers have leased of a budget in one interval, less what they gave back.
-- cost is in billionths of a dollar. A row is removed some time after it ends.
CREATE TABLE budget_use (
    account TEXT NOT NULL,
    ends    TEXT NOT NULL,
    calls   BIGINT NOT NULL,
    tokens  BIGINT NOT NULL,
    cost    BIGINT NOT NULL,
    PRIMARY KEY (account, ends)
);
CREATE INDEX budget_use_by_end ON budget_use (ends);
