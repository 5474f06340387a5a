-- When an example was kept, for retention. Older ones count from their window's start.
ALTER TABLE shadow_examples ADD COLUMN time TEXT NOT NULL DEFAULT '';
UPDATE shadow_examples SET time = (
    SELECT since FROM shadows WHERE shadows.candidate = shadow_examples.candidate AND shadows.live = shadow_examples.live
);
CREATE INDEX shadow_examples_by_time ON shadow_examples (time);

-- Whether a call has feedback, so that the latest such are found without reading it all.
ALTER TABLE calls ADD COLUMN has_feedback BOOLEAN NOT NULL DEFAULT FALSE;
UPDATE calls SET has_feedback = TRUE WHERE id IN (SELECT call_id FROM feedback);
CREATE INDEX calls_with_feedback ON calls (time) WHERE has_feedback;
CREATE INDEX calls_with_feedback_by_tool ON calls (tool, time, version, id) WHERE has_feedback;
