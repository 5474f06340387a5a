-- A server asks for these several times a second.
CREATE INDEX versions_on_trial ON versions (tool, id) WHERE state IN ('shadow', 'canary');
