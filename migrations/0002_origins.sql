-- The kinds of release and of origin are the program's to know, so that a new one needs no new format.

CREATE TABLE _release_new (
  id INTEGER PRIMARY KEY,
  component_id INTEGER NOT NULL REFERENCES _component ON DELETE CASCADE,
  tag TEXT NOT NULL,
  kind TEXT NOT NULL,
  object TEXT NOT NULL, -- what the tag points at, or a chart's digest
  commit_sha TEXT,
  released_at TEXT NOT NULL,
  family TEXT NOT NULL,
  seq INTEGER NOT NULL,
  previous_id INTEGER REFERENCES _release ON DELETE SET NULL,
  prerelease INTEGER NOT NULL,
  latest INTEGER NOT NULL,
  retired_at TEXT, -- when the tag was found moved or deleted
  snapshot_id INTEGER NOT NULL REFERENCES _snapshot,
  reader BLOB NOT NULL, -- hash of the code and settings that read it
  rater BLOB NOT NULL, -- hash of the analysis and risk rules that rated it
  state BLOB NOT NULL, -- hash of its snapshot and role ids
  basis BLOB, -- the state of the release that it was compared with
  rule TEXT NOT NULL DEFAULT '', -- why it has its predecessor
  evidence TEXT NOT NULL DEFAULT '',
  note TEXT NOT NULL DEFAULT '' -- why it may not be what people install
) STRICT;

INSERT INTO _release_new (id, component_id, tag, kind, object, commit_sha, released_at, family, seq, previous_id,
  prerelease, latest, retired_at, snapshot_id, reader, rater, state, basis)
SELECT id, component_id, tag, kind, object, commit_sha, released_at, family, seq, previous_id,
  prerelease, latest, retired_at, snapshot_id, reader, rater, state, basis
FROM _release;

DROP TABLE _release;
ALTER TABLE _release_new RENAME TO _release;

CREATE UNIQUE INDEX _release_by_tag ON _release (component_id, tag) WHERE retired_at IS NULL;
CREATE INDEX _release_by_component ON _release (component_id, latest);
CREATE INDEX _release_by_previous ON _release (previous_id);

CREATE TABLE _component_new (
  id INTEGER PRIMARY KEY,
  name TEXT NOT NULL UNIQUE,
  location TEXT NOT NULL, -- without credentials
  web_url TEXT,
  origin TEXT, -- the kind of origin that the last sync found at the location
  baselined INTEGER NOT NULL DEFAULT 0 -- a first sync has finished, so further tags are news
) STRICT;

INSERT INTO _component_new (id, name, location, web_url, origin, baselined)
SELECT id, name, location, web_url, iif(chart_index, 'helm', NULL), baselined
FROM _component;

DROP TABLE _component;
ALTER TABLE _component_new RENAME TO _component;

-- What was read gains its reasons and its doubts.

ALTER TABLE _rule ADD COLUMN doubt_id INTEGER REFERENCES _phrase; -- why it may not be granted as it stands
ALTER TABLE _gap ADD COLUMN submodule INTEGER NOT NULL DEFAULT 0;
ALTER TABLE _source ADD COLUMN rule_id INTEGER REFERENCES _phrase; -- why it has its class
ALTER TABLE _source ADD COLUMN evidence_id INTEGER REFERENCES _phrase;
ALTER TABLE _source ADD COLUMN unreferenced INTEGER NOT NULL DEFAULT 0;
ALTER TABLE _source ADD COLUMN reference_rule_id INTEGER REFERENCES _phrase;
ALTER TABLE _source ADD COLUMN reference_evidence_id INTEGER REFERENCES _phrase;
ALTER TABLE _source ADD COLUMN content TEXT NOT NULL DEFAULT ''; -- identifies a file's roles and bindings
