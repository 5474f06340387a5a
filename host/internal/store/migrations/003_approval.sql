-- kind is '' for a rewrite. provenance is JSON.
ALTER TABLE versions ADD COLUMN kind TEXT NOT NULL DEFAULT '';
ALTER TABLE versions ADD COLUMN provenance TEXT NOT NULL DEFAULT '{}';
