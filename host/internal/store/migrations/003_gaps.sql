-- When an example was kept, for retention. Older ones count from their window's start.
ALTER TABLE shadow_examples ADD COLUMN time TEXT NOT NULL DEFAULT '';
UPDATE shadow_examples SET time = (
    SELECT since FROM shadows WHERE shadows.candidate = shadow_examples.candidate AND shadows.live = shadow_examples.live
);
CREATE INDEX shadow_examples_by_time ON shadow_examples (time);
