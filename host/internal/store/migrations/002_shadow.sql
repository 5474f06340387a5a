-- Scores, fuel and time are sums: over the scored calls, and over the measured ones.
ALTER TABLE shadows ADD COLUMN incomparable     BIGINT NOT NULL DEFAULT 0;
ALTER TABLE shadows ADD COLUMN dropped          BIGINT NOT NULL DEFAULT 0;
ALTER TABLE shadows ADD COLUMN different_writes BIGINT NOT NULL DEFAULT 0;
ALTER TABLE shadows ADD COLUMN live_empty       BIGINT NOT NULL DEFAULT 0;
ALTER TABLE shadows ADD COLUMN candidate_empty  BIGINT NOT NULL DEFAULT 0;
ALTER TABLE shadows ADD COLUMN scored           BIGINT NOT NULL DEFAULT 0;
ALTER TABLE shadows ADD COLUMN unscored         BIGINT NOT NULL DEFAULT 0;
ALTER TABLE shadows ADD COLUMN live_score       DOUBLE PRECISION NOT NULL DEFAULT 0;
ALTER TABLE shadows ADD COLUMN candidate_score  DOUBLE PRECISION NOT NULL DEFAULT 0;
ALTER TABLE shadows ADD COLUMN measured         BIGINT NOT NULL DEFAULT 0;
ALTER TABLE shadows ADD COLUMN live_fuel        BIGINT NOT NULL DEFAULT 0;
ALTER TABLE shadows ADD COLUMN candidate_fuel   BIGINT NOT NULL DEFAULT 0;
ALTER TABLE shadows ADD COLUMN live_ns          BIGINT NOT NULL DEFAULT 0;
ALTER TABLE shadows ADD COLUMN candidate_ns     BIGINT NOT NULL DEFAULT 0;

ALTER TABLE shadow_examples ADD COLUMN kind TEXT NOT NULL DEFAULT 'disagreement';
ALTER TABLE shadow_examples ADD COLUMN note TEXT NOT NULL DEFAULT '';

CREATE TABLE shadow_fields (
    candidate     TEXT NOT NULL,
    live          TEXT NOT NULL,
    path          TEXT NOT NULL,
    disagreements BIGINT NOT NULL,
    noise         BIGINT NOT NULL,
    PRIMARY KEY (candidate, live, path),
    FOREIGN KEY (candidate, live) REFERENCES shadows (candidate, live) ON DELETE CASCADE
);

-- What models have taken for a candidate in shadow, whichever version was live.
CREATE TABLE shadow_spending (
    candidate TEXT PRIMARY KEY REFERENCES versions (id),
    tokens    BIGINT NOT NULL,
    cost      DOUBLE PRECISION NOT NULL
);

CREATE TABLE canaries (
    candidate         TEXT PRIMARY KEY REFERENCES versions (id),
    live              TEXT NOT NULL REFERENCES versions (id),
    since             TEXT NOT NULL,
    live_calls        BIGINT NOT NULL DEFAULT 0,
    live_errors       BIGINT NOT NULL DEFAULT 0,
    live_invalid      BIGINT NOT NULL DEFAULT 0,
    candidate_calls   BIGINT NOT NULL DEFAULT 0,
    candidate_errors  BIGINT NOT NULL DEFAULT 0,
    candidate_invalid BIGINT NOT NULL DEFAULT 0
);
