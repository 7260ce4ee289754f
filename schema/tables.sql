-- Generated from the migrations by `make docs`. Do not edit.

CREATE TABLE _phrase ( -- a path, comment, message or other repeated text
  id INTEGER PRIMARY KEY,
  text TEXT NOT NULL UNIQUE
) STRICT;

CREATE TABLE _object ( -- the name of an object or a subject
  id INTEGER PRIMARY KEY,
  kind TEXT NOT NULL,
  namespace TEXT NOT NULL, -- '' for none
  name TEXT NOT NULL,
  UNIQUE (name, kind, namespace)
) STRICT;

CREATE TABLE _permission (
  id INTEGER PRIMARY KEY,
  digest BLOB NOT NULL UNIQUE, -- the columns cannot be the key, since NULLs pass UNIQUE
  api_group TEXT,
  resource TEXT,
  resource_name TEXT,
  url TEXT,
  verb TEXT NOT NULL,
  CHECK ((url IS NULL) <> (resource IS NULL))
) STRICT;

CREATE TABLE _policy ( -- the lists of a rule, as JSON arrays
  id INTEGER PRIMARY KEY,
  digest BLOB NOT NULL UNIQUE,
  api_groups TEXT NOT NULL,
  resources TEXT NOT NULL,
  resource_names TEXT NOT NULL,
  urls TEXT NOT NULL,
  verbs TEXT NOT NULL
) STRICT;

CREATE TABLE _rule_list (id INTEGER PRIMARY KEY, digest BLOB NOT NULL UNIQUE) STRICT;

CREATE TABLE _rule (
  list_id INTEGER NOT NULL REFERENCES _rule_list ON DELETE CASCADE,
  position INTEGER NOT NULL,
  policy_id INTEGER NOT NULL REFERENCES _policy,
  comment_id INTEGER REFERENCES _phrase,
  path_id INTEGER REFERENCES _phrase,
  line INTEGER, doubt_id INTEGER REFERENCES _phrase,
  PRIMARY KEY (list_id, position)
) STRICT, WITHOUT ROWID;

CREATE TABLE _permission_set (id INTEGER PRIMARY KEY, digest BLOB NOT NULL UNIQUE) STRICT;

CREATE TABLE _grant ( -- a member of a permission set
  set_id INTEGER NOT NULL REFERENCES _permission_set ON DELETE CASCADE,
  permission_id INTEGER NOT NULL REFERENCES _permission,
  position INTEGER NOT NULL, -- of the first rule that states it, in the list named beside the set
  PRIMARY KEY (set_id, permission_id)
) STRICT, WITHOUT ROWID;

CREATE TABLE _source ( -- stored once, however many releases have it
  id INTEGER PRIMARY KEY,
  digest BLOB NOT NULL UNIQUE,
  channel TEXT NOT NULL,
  name_id INTEGER NOT NULL REFERENCES _phrase,
  path_id INTEGER NOT NULL REFERENCES _phrase,
  class TEXT NOT NULL,
  profile TEXT NOT NULL,
  generated INTEGER NOT NULL,
  built INTEGER NOT NULL,
  operator TEXT NOT NULL,
  prefix TEXT NOT NULL,
  suffix TEXT NOT NULL
, rule_id INTEGER REFERENCES _phrase, evidence_id INTEGER REFERENCES _phrase, unreferenced INTEGER NOT NULL DEFAULT 0, reference_rule_id INTEGER REFERENCES _phrase, reference_evidence_id INTEGER REFERENCES _phrase, content TEXT NOT NULL DEFAULT '', unexplored INTEGER NOT NULL DEFAULT 0, member TEXT) STRICT;

CREATE TABLE _declaration (
  source_id INTEGER NOT NULL REFERENCES _source ON DELETE CASCADE,
  position INTEGER NOT NULL,
  object_id INTEGER NOT NULL REFERENCES _object,
  authored_id INTEGER REFERENCES _object,
  path_id INTEGER REFERENCES _phrase,
  line INTEGER,
  class TEXT, -- where it is not the source's
  partial INTEGER NOT NULL,
  labels_id INTEGER REFERENCES _phrase, -- a JSON object of the labels that aggregation can select
  selectors_id INTEGER REFERENCES _phrase, -- a JSON array
  rule_list_id INTEGER REFERENCES _rule_list, spare_labels_id INTEGER REFERENCES _phrase, -- NULL in a class that does not count
  PRIMARY KEY (source_id, position)
) STRICT, WITHOUT ROWID;

CREATE TABLE _stated_binding (
  source_id INTEGER NOT NULL REFERENCES _source ON DELETE CASCADE,
  position INTEGER NOT NULL,
  object_id INTEGER NOT NULL REFERENCES _object,
  authored_id INTEGER REFERENCES _object,
  path_id INTEGER REFERENCES _phrase,
  line INTEGER,
  role_id INTEGER REFERENCES _object,
  PRIMARY KEY (source_id, position)
) STRICT, WITHOUT ROWID;

CREATE TABLE _stated_subject (
  source_id INTEGER NOT NULL REFERENCES _source ON DELETE CASCADE,
  binding_position INTEGER NOT NULL,
  position INTEGER NOT NULL,
  object_id INTEGER REFERENCES _object,
  PRIMARY KEY (source_id, binding_position, position)
) STRICT, WITHOUT ROWID;

CREATE TABLE _stated_account (
  source_id INTEGER NOT NULL REFERENCES _source ON DELETE CASCADE,
  position INTEGER NOT NULL,
  object_id INTEGER NOT NULL REFERENCES _object,
  authored_id INTEGER REFERENCES _object,
  path_id INTEGER REFERENCES _phrase,
  line INTEGER,
  cloud_identity TEXT NOT NULL, no_token INTEGER NOT NULL DEFAULT 0,
  PRIMARY KEY (source_id, position)
) STRICT, WITHOUT ROWID;

CREATE TABLE _stated_workload (
  source_id INTEGER NOT NULL REFERENCES _source ON DELETE CASCADE,
  position INTEGER NOT NULL,
  object_id INTEGER NOT NULL REFERENCES _object,
  authored_id INTEGER REFERENCES _object,
  path_id INTEGER REFERENCES _phrase,
  line INTEGER,
  account_id INTEGER REFERENCES _phrase, token TEXT NOT NULL DEFAULT '', privileged INTEGER NOT NULL DEFAULT 0,
  PRIMARY KEY (source_id, position)
) STRICT, WITHOUT ROWID;

CREATE TABLE _gap (
  source_id INTEGER NOT NULL REFERENCES _source ON DELETE CASCADE,
  position INTEGER NOT NULL,
  reason_id INTEGER REFERENCES _phrase,
  path_id INTEGER REFERENCES _phrase,
  line INTEGER,
  content TEXT NOT NULL, -- identifies what was unread
  missing INTEGER NOT NULL, submodule INTEGER NOT NULL DEFAULT 0, only_options INTEGER NOT NULL DEFAULT 0, -- content is a git object that the repository lacked
  PRIMARY KEY (source_id, position)
) STRICT, WITHOUT ROWID;

CREATE TABLE _problem ( -- a mistake that a reader noticed
  source_id INTEGER NOT NULL REFERENCES _source ON DELETE CASCADE,
  position INTEGER NOT NULL,
  rule TEXT NOT NULL,
  message_id INTEGER REFERENCES _phrase,
  path_id INTEGER REFERENCES _phrase,
  line INTEGER,
  PRIMARY KEY (source_id, position)
) STRICT, WITHOUT ROWID;

CREATE TABLE _note (
  source_id INTEGER NOT NULL REFERENCES _source ON DELETE CASCADE,
  position INTEGER NOT NULL,
  kind TEXT NOT NULL,
  text_id INTEGER REFERENCES _phrase,
  path_id INTEGER REFERENCES _phrase,
  line INTEGER,
  PRIMARY KEY (source_id, position)
) STRICT, WITHOUT ROWID;

CREATE TABLE _marker_file (id INTEGER PRIMARY KEY, digest BLOB NOT NULL UNIQUE) STRICT;

CREATE TABLE _marker (
  file_id INTEGER NOT NULL REFERENCES _marker_file ON DELETE CASCADE,
  position INTEGER NOT NULL,
  policy_id INTEGER NOT NULL REFERENCES _policy,
  comment_id INTEGER REFERENCES _phrase,
  path_id INTEGER REFERENCES _phrase,
  line INTEGER,
  namespace TEXT,
  class TEXT NOT NULL,
  source_name_id INTEGER REFERENCES _phrase,
  role_id INTEGER REFERENCES _object,
  ignored_id INTEGER REFERENCES _phrase, lists_id INTEGER REFERENCES _phrase, owners_id INTEGER REFERENCES _phrase,
  PRIMARY KEY (file_id, position)
) STRICT, WITHOUT ROWID;

CREATE TABLE _snapshot ( -- everything about a release that does not depend on its history; equal releases share one
  id INTEGER PRIMARY KEY,
  digest BLOB NOT NULL UNIQUE,
  counts_examples INTEGER NOT NULL,
  roles INTEGER NOT NULL,
  wide_roles INTEGER NOT NULL,
  resources INTEGER NOT NULL,
  permissions INTEGER NOT NULL,
  duplicates INTEGER NOT NULL,
  markers INTEGER NOT NULL,
  gaps INTEGER NOT NULL
, namespaced_id INTEGER REFERENCES _phrase, in_templates_id INTEGER REFERENCES _phrase, decisions_id INTEGER REFERENCES _decision_list) STRICT;

CREATE TABLE _snapshot_source (
  snapshot_id INTEGER NOT NULL REFERENCES _snapshot ON DELETE CASCADE,
  position INTEGER NOT NULL,
  source_id INTEGER NOT NULL REFERENCES _source,
  PRIMARY KEY (snapshot_id, position)
) STRICT, WITHOUT ROWID;

CREATE TABLE _snapshot_marker_file (
  snapshot_id INTEGER NOT NULL REFERENCES _snapshot ON DELETE CASCADE,
  position INTEGER NOT NULL,
  file_id INTEGER NOT NULL REFERENCES _marker_file,
  PRIMARY KEY (snapshot_id, position)
) STRICT, WITHOUT ROWID;

CREATE TABLE _cluster_resource ( -- a custom resource without a namespace
  snapshot_id INTEGER NOT NULL REFERENCES _snapshot ON DELETE CASCADE,
  position INTEGER NOT NULL,
  api_group_id INTEGER REFERENCES _phrase,
  resource_id INTEGER REFERENCES _phrase,
  PRIMARY KEY (snapshot_id, position)
) STRICT, WITHOUT ROWID;

CREATE TABLE _role ( -- a role of the surface, with its counted declaration
  snapshot_id INTEGER NOT NULL REFERENCES _snapshot ON DELETE CASCADE,
  number INTEGER NOT NULL,
  object_id INTEGER NOT NULL REFERENCES _object,
  source_id INTEGER NOT NULL REFERENCES _source,
  position INTEGER NOT NULL,
  set_id INTEGER NOT NULL REFERENCES _permission_set,
  rule_list_id INTEGER REFERENCES _rule_list,
  resources INTEGER NOT NULL,
  permissions INTEGER NOT NULL,
  width TEXT NOT NULL CHECK (width IN ('narrow', 'medium', 'wide')), installed_id INTEGER REFERENCES _object, installs_id INTEGER REFERENCES _phrase,
  PRIMARY KEY (snapshot_id, number)
) STRICT, WITHOUT ROWID;

CREATE TABLE _member ( -- the role that a declaration belongs to
  snapshot_id INTEGER NOT NULL REFERENCES _snapshot ON DELETE CASCADE,
  source_id INTEGER NOT NULL REFERENCES _source,
  position INTEGER NOT NULL,
  role_number INTEGER NOT NULL,
  PRIMARY KEY (snapshot_id, source_id, position)
) STRICT, WITHOUT ROWID;

CREATE TABLE _marker_role ( -- the role that a generator run's output belongs to
  snapshot_id INTEGER NOT NULL REFERENCES _snapshot ON DELETE CASCADE,
  source_name_id INTEGER NOT NULL REFERENCES _phrase,
  object_id INTEGER NOT NULL REFERENCES _object,
  role_number INTEGER NOT NULL,
  PRIMARY KEY (snapshot_id, source_name_id, object_id)
) STRICT, WITHOUT ROWID;

CREATE TABLE _duplicate (
  snapshot_id INTEGER NOT NULL REFERENCES _snapshot ON DELETE CASCADE,
  position INTEGER NOT NULL,
  role_number INTEGER NOT NULL,
  api_group_id INTEGER REFERENCES _phrase,
  resource_id INTEGER REFERENCES _phrase,
  reason TEXT NOT NULL CHECK (reason IN ('repeated', 'covered', 'namesake')),
  path_id INTEGER REFERENCES _phrase,
  line INTEGER,
  PRIMARY KEY (snapshot_id, position)
) STRICT, WITHOUT ROWID;

CREATE TABLE _drift (
  snapshot_id INTEGER NOT NULL REFERENCES _snapshot ON DELETE CASCADE,
  position INTEGER NOT NULL,
  role_number INTEGER NOT NULL,
  present_id INTEGER NOT NULL REFERENCES _source,
  absent_id INTEGER NOT NULL REFERENCES _source,
  set_id INTEGER NOT NULL REFERENCES _permission_set,
  rule_list_id INTEGER NOT NULL REFERENCES _rule_list,
  PRIMARY KEY (snapshot_id, position)
) STRICT, WITHOUT ROWID;

CREATE TABLE _binding ( -- one subject of a binding, once however many installs have it
  snapshot_id INTEGER NOT NULL REFERENCES _snapshot ON DELETE CASCADE,
  number INTEGER NOT NULL,
  object_id INTEGER NOT NULL REFERENCES _object,
  role_id INTEGER REFERENCES _object,
  role_number INTEGER, -- NULL for a built-in or absent role
  subject_id INTEGER REFERENCES _object,
  source_id INTEGER NOT NULL REFERENCES _source,
  path_id INTEGER REFERENCES _phrase,
  line INTEGER, installed_id INTEGER REFERENCES _object, installed_role_id INTEGER REFERENCES _object, installed_subject_id INTEGER REFERENCES _object, installs_id INTEGER REFERENCES _phrase,
  PRIMARY KEY (snapshot_id, number)
) STRICT, WITHOUT ROWID;

CREATE TABLE _workload (
  snapshot_id INTEGER NOT NULL REFERENCES _snapshot ON DELETE CASCADE,
  position INTEGER NOT NULL,
  object_id INTEGER NOT NULL REFERENCES _object,
  subject_id INTEGER NOT NULL REFERENCES _object,
  path_id INTEGER REFERENCES _phrase,
  line INTEGER, installed_id INTEGER REFERENCES _object, installed_subject_id INTEGER REFERENCES _object,
  PRIMARY KEY (snapshot_id, position)
) STRICT, WITHOUT ROWID;

CREATE TABLE _aggregation (
  snapshot_id INTEGER NOT NULL REFERENCES _snapshot ON DELETE CASCADE,
  position INTEGER NOT NULL,
  part_id INTEGER NOT NULL REFERENCES _object,
  part_number INTEGER,
  whole_id INTEGER NOT NULL REFERENCES _object,
  whole_number INTEGER,
  PRIMARY KEY (snapshot_id, position)
) STRICT, WITHOUT ROWID;

CREATE TABLE _finding_group ( -- the findings about one subject or role
  id INTEGER PRIMARY KEY,
  digest BLOB NOT NULL UNIQUE
) STRICT;

CREATE TABLE _finding (
  group_id INTEGER NOT NULL REFERENCES _finding_group ON DELETE CASCADE,
  position INTEGER NOT NULL,
  rule_id INTEGER NOT NULL REFERENCES _phrase,
  rank INTEGER NOT NULL CHECK (rank BETWEEN 0 AND 4), -- info to critical
  message_id INTEGER REFERENCES _phrase,
  detail_id INTEGER REFERENCES _phrase, -- tells findings of one rule, role and subject apart
  implied INTEGER NOT NULL,
  path_id INTEGER REFERENCES _phrase,
  line INTEGER, installed_role_id INTEGER REFERENCES _object, installed_subject_id INTEGER REFERENCES _object, role_names_id INTEGER REFERENCES _phrase, subject_names_id INTEGER REFERENCES _phrase, installs_id INTEGER REFERENCES _phrase, namespace_id INTEGER REFERENCES _phrase, doubt_id INTEGER REFERENCES _phrase, scopes_id INTEGER REFERENCES _phrase, permissions_id INTEGER REFERENCES _phrase, implied_by TEXT, setting_id INTEGER REFERENCES _phrase, member TEXT,
  PRIMARY KEY (group_id, position)
) STRICT, WITHOUT ROWID;

CREATE TABLE _snapshot_finding_group (
  snapshot_id INTEGER NOT NULL REFERENCES _snapshot ON DELETE CASCADE,
  first_number INTEGER NOT NULL, -- a finding's number is this plus its position
  group_id INTEGER NOT NULL REFERENCES _finding_group,
  role_id INTEGER REFERENCES _object,
  role_number INTEGER,
  subject_id INTEGER REFERENCES _object,
  PRIMARY KEY (snapshot_id, first_number)
) STRICT, WITHOUT ROWID;

CREATE TABLE _lineage ( -- the id that a role has through all its releases
  release_id INTEGER NOT NULL REFERENCES _release ON DELETE CASCADE,
  role_number INTEGER NOT NULL,
  key_id INTEGER NOT NULL REFERENCES _phrase,
  PRIMARY KEY (release_id, role_number)
) STRICT, WITHOUT ROWID;

CREATE TABLE _change (
  release_id INTEGER NOT NULL REFERENCES _release ON DELETE CASCADE,
  position INTEGER NOT NULL,
  added INTEGER NOT NULL,
  role_id INTEGER NOT NULL REFERENCES _object,
  key_id INTEGER NOT NULL REFERENCES _phrase,
  channel TEXT NOT NULL,
  source_name_id INTEGER NOT NULL REFERENCES _phrase,
  set_id INTEGER NOT NULL REFERENCES _permission_set,
  rule_list_id INTEGER NOT NULL REFERENCES _rule_list,
  doubt_id INTEGER REFERENCES _phrase, installed_role_id INTEGER REFERENCES _object, installs_id INTEGER REFERENCES _phrase, -- why the change is uncertain
  PRIMARY KEY (release_id, position)
) STRICT, WITHOUT ROWID;

CREATE TABLE _role_change (
  release_id INTEGER NOT NULL REFERENCES _release ON DELETE CASCADE,
  position INTEGER NOT NULL,
  change TEXT NOT NULL CHECK (change IN ('added', 'removed', 'renamed', 'aggregated', 'disaggregated')),
  role_id INTEGER NOT NULL REFERENCES _object,
  key_id INTEGER REFERENCES _phrase,
  other_id INTEGER REFERENCES _object,
  path_id INTEGER REFERENCES _phrase,
  line INTEGER,
  doubt_id INTEGER REFERENCES _phrase, installed_role_id INTEGER REFERENCES _object, installed_other_id INTEGER REFERENCES _object, installs_id INTEGER REFERENCES _phrase,
  PRIMARY KEY (release_id, position)
) STRICT, WITHOUT ROWID;

CREATE TABLE _binding_change (
  release_id INTEGER NOT NULL REFERENCES _release ON DELETE CASCADE,
  position INTEGER NOT NULL,
  added INTEGER NOT NULL,
  binding_id INTEGER NOT NULL REFERENCES _object,
  role_id INTEGER REFERENCES _object,
  key_id INTEGER REFERENCES _phrase,
  subject_id INTEGER NOT NULL REFERENCES _object,
  path_id INTEGER REFERENCES _phrase,
  line INTEGER,
  doubt_id INTEGER REFERENCES _phrase, installed_binding_id INTEGER REFERENCES _object, installed_role_id INTEGER REFERENCES _object, installed_subject_id INTEGER REFERENCES _object, installs_id INTEGER REFERENCES _phrase,
  PRIMARY KEY (release_id, position)
) STRICT, WITHOUT ROWID;

CREATE TABLE _access_change (
  release_id INTEGER NOT NULL REFERENCES _release ON DELETE CASCADE,
  position INTEGER NOT NULL,
  added INTEGER NOT NULL,
  binding_id INTEGER NOT NULL REFERENCES _object,
  role_id INTEGER REFERENCES _object,
  key_id INTEGER REFERENCES _phrase,
  subject_id INTEGER NOT NULL REFERENCES _object,
  source_name_id INTEGER REFERENCES _phrase,
  set_id INTEGER NOT NULL REFERENCES _permission_set,
  rule_list_id INTEGER REFERENCES _rule_list,
  doubt_id INTEGER REFERENCES _phrase, installed_binding_id INTEGER REFERENCES _object, installed_role_id INTEGER REFERENCES _object, installed_subject_id INTEGER REFERENCES _object, installs_id INTEGER REFERENCES _phrase, member TEXT,
  PRIMARY KEY (release_id, position)
) STRICT, WITHOUT ROWID;

CREATE TABLE _new_finding (
  release_id INTEGER NOT NULL REFERENCES _release ON DELETE CASCADE,
  number INTEGER NOT NULL, installs_id INTEGER REFERENCES _phrase, doubt_id INTEGER REFERENCES _phrase, message_id INTEGER REFERENCES _phrase, path_id INTEGER REFERENCES _phrase, line INTEGER, installed_role_id INTEGER REFERENCES _object, installed_subject_id INTEGER REFERENCES _object, namespace_id INTEGER REFERENCES _phrase, by_binding INTEGER NOT NULL DEFAULT 0,
  PRIMARY KEY (release_id, number)
) STRICT, WITHOUT ROWID;

CREATE TABLE _new_gap (
  release_id INTEGER NOT NULL REFERENCES _release ON DELETE CASCADE,
  source_position INTEGER NOT NULL,
  position INTEGER NOT NULL,
  PRIMARY KEY (release_id, source_position, position)
) STRICT, WITHOUT ROWID;

CREATE TABLE _new_drift ( -- drift that the previous release did not have
  release_id INTEGER NOT NULL REFERENCES _release ON DELETE CASCADE,
  key_id INTEGER NOT NULL REFERENCES _phrase,
  present_in TEXT NOT NULL,
  absent_in TEXT NOT NULL,
  set_id INTEGER NOT NULL REFERENCES _permission_set,
  PRIMARY KEY (release_id, key_id, present_in, absent_in)
) STRICT, WITHOUT ROWID;

CREATE TABLE _ignored_tag (
  component_id INTEGER NOT NULL REFERENCES _component ON DELETE CASCADE,
  tag TEXT NOT NULL,
  reason_id INTEGER NOT NULL REFERENCES _phrase,
  PRIMARY KEY (component_id, tag)
) STRICT, WITHOUT ROWID;

CREATE TABLE _risk_rule (
  id TEXT PRIMARY KEY,
  position INTEGER NOT NULL,
  severity TEXT NOT NULL,
  why TEXT NOT NULL,
  advice TEXT NOT NULL,
  cis TEXT,
  disabled INTEGER NOT NULL,
  definition TEXT NOT NULL -- the whole rule as JSON, with what it matches
) STRICT, WITHOUT ROWID;

CREATE TABLE _acceptance (
  id INTEGER PRIMARY KEY,
  rule TEXT NOT NULL,
  component TEXT, -- NULL here and below: any
  role TEXT,
  subject TEXT,
  reason TEXT NOT NULL,
  expires TEXT
, scope TEXT, namespaces TEXT, severity TEXT, rank INTEGER, subject_kind TEXT, subject_namespace TEXT, permissions TEXT, patterns TEXT) STRICT;

CREATE TABLE _default_grant ( -- what every cluster grants to the groups that everyone is in
  subject_id INTEGER NOT NULL REFERENCES _object,
  binding TEXT NOT NULL,
  role TEXT NOT NULL,
  set_id INTEGER NOT NULL REFERENCES _permission_set,
  PRIMARY KEY (subject_id, binding)
) STRICT, WITHOUT ROWID;

CREATE TABLE _run (
  id INTEGER PRIMARY KEY,
  command TEXT NOT NULL,
  started_at TEXT NOT NULL,
  finished_at TEXT
) STRICT;

CREATE TABLE _component_run (
  component_id INTEGER NOT NULL REFERENCES _component ON DELETE CASCADE,
  run_id INTEGER NOT NULL REFERENCES _run ON DELETE CASCADE,
  releases_read INTEGER NOT NULL,
  error TEXT,
  PRIMARY KEY (component_id, run_id)
) STRICT, WITHOUT ROWID;

CREATE TABLE _event ( -- something that happened to a component's tags
  id INTEGER PRIMARY KEY,
  component_id INTEGER NOT NULL REFERENCES _component ON DELETE CASCADE,
  run_id INTEGER NOT NULL REFERENCES _run,
  kind TEXT NOT NULL CHECK (kind IN ('baseline', 'added', 'moved', 'deleted')),
  tag TEXT NOT NULL,
  revision TEXT, -- a commit, or a chart's digest
  old_revision TEXT,
  reported INTEGER NOT NULL DEFAULT 0
) STRICT;

CREATE INDEX _event_by_tag ON _event (component_id, tag);

CREATE TABLE _notice ( -- a lasting condition that a digest has told of
  component_id INTEGER REFERENCES _component ON DELETE CASCADE,
  kind TEXT NOT NULL CHECK (kind IN ('failing', 'expired', 'unused')),
  detail TEXT NOT NULL
) STRICT;

CREATE TABLE _outbox ( -- a digest that the webhook has yet to take
  id INTEGER PRIMARY KEY,
  title TEXT NOT NULL,
  text TEXT NOT NULL,
  json TEXT NOT NULL
) STRICT;

CREATE TABLE _owed_diff ( -- a release whose diff has yet to be published
  component_id INTEGER NOT NULL REFERENCES _component ON DELETE CASCADE,
  tag TEXT NOT NULL,
  PRIMARY KEY (component_id, tag)
) STRICT, WITHOUT ROWID;

CREATE TABLE _site ( -- the published site, which is built again only when it would differ
  id INTEGER PRIMARY KEY CHECK (id = 1),
  fingerprint BLOB NOT NULL
) STRICT;

CREATE TABLE _memo ( -- results of reading, by content; losing it costs only time
  component_id INTEGER NOT NULL REFERENCES _component ON DELETE CASCADE,
  key BLOB NOT NULL,
  value BLOB
) STRICT;

CREATE INDEX _memo_by_component ON _memo (component_id);

CREATE TABLE "_release" (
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
, decisions_id INTEGER REFERENCES _decision_list, resolution TEXT NOT NULL DEFAULT '') STRICT;

CREATE UNIQUE INDEX _release_by_tag ON _release (component_id, tag) WHERE retired_at IS NULL;

CREATE INDEX _release_by_component ON _release (component_id, latest);

CREATE INDEX _release_by_previous ON _release (previous_id);

CREATE TABLE "_component" (
  id INTEGER PRIMARY KEY,
  name TEXT NOT NULL UNIQUE,
  location TEXT NOT NULL, -- without credentials
  web_url TEXT,
  forge TEXT, -- as the config names it
  origin TEXT, -- the kind of origin that the last sync found at the location
  chart TEXT, -- the config's chart: at the last sync that finished; '' for none, NULL if unknown
  baselined INTEGER NOT NULL DEFAULT 0 -- a first sync has finished, so further tags are news
) STRICT;

CREATE TABLE _install (
  snapshot_id INTEGER NOT NULL REFERENCES _snapshot ON DELETE CASCADE,
  number INTEGER NOT NULL, -- from 1
  name TEXT,
  channel TEXT,
  path_id INTEGER REFERENCES _phrase,
  profile TEXT NOT NULL DEFAULT '',
  unreferenced INTEGER NOT NULL DEFAULT 0,
  chart_id INTEGER REFERENCES _source, -- the source of an install that is a chart
  PRIMARY KEY (snapshot_id, number)
) STRICT, WITHOUT ROWID;

CREATE TABLE "_holding" ( -- permissions that a subject gets from one declaration through one binding
  snapshot_id INTEGER NOT NULL REFERENCES _snapshot ON DELETE CASCADE,
  install INTEGER NOT NULL, -- 0 for all installs together, else an install's number
  position INTEGER NOT NULL,
  binding_number INTEGER NOT NULL,
  subject_id INTEGER NOT NULL REFERENCES _object,
  via_id INTEGER REFERENCES _object, -- the aggregated role that states them
  source_id INTEGER REFERENCES _source,
  set_id INTEGER NOT NULL REFERENCES _permission_set,
  rule_list_id INTEGER REFERENCES _rule_list,
  installed_binding_id INTEGER REFERENCES _object,
  installed_role_id INTEGER REFERENCES _object,
  installed_subject_id INTEGER REFERENCES _object,
  installed_via_id INTEGER REFERENCES _object,
  PRIMARY KEY (snapshot_id, install, position)
) STRICT, WITHOUT ROWID;

CREATE TABLE _install_lineage ( -- the id that an install has through all its releases
  release_id INTEGER NOT NULL REFERENCES _release ON DELETE CASCADE,
  number INTEGER NOT NULL,
  key_id INTEGER NOT NULL REFERENCES _phrase,
  previous_id INTEGER REFERENCES _phrase, -- its name in the previous release
  PRIMARY KEY (release_id, number)
) STRICT, WITHOUT ROWID;

CREATE TABLE _changed_install (
  release_id INTEGER NOT NULL REFERENCES _release ON DELETE CASCADE,
  position INTEGER NOT NULL,
  change TEXT NOT NULL CHECK (change IN ('added', 'removed', 'moved')),
  name_id INTEGER NOT NULL REFERENCES _phrase,
  key_id INTEGER NOT NULL REFERENCES _phrase,
  previous_id INTEGER REFERENCES _phrase,
  channel TEXT NOT NULL,
  unreferenced INTEGER NOT NULL,
  doubt_id INTEGER REFERENCES _phrase,
  PRIMARY KEY (release_id, position)
) STRICT, WITHOUT ROWID;

CREATE TABLE _install_change ( -- like _access_change, for one install and under its names
  release_id INTEGER NOT NULL REFERENCES _release ON DELETE CASCADE,
  position INTEGER NOT NULL,
  added INTEGER NOT NULL,
  install_id INTEGER NOT NULL REFERENCES _phrase,
  binding_id INTEGER NOT NULL REFERENCES _object,
  role_id INTEGER REFERENCES _object,
  key_id INTEGER REFERENCES _phrase,
  subject_id INTEGER NOT NULL REFERENCES _object,
  authored_subject_id INTEGER NOT NULL REFERENCES _object,
  set_id INTEGER NOT NULL REFERENCES _permission_set,
  rule_list_id INTEGER REFERENCES _rule_list,
  doubt_id INTEGER REFERENCES _phrase, member TEXT,
  PRIMARY KEY (release_id, position)
) STRICT, WITHOUT ROWID;

CREATE TABLE _reclassification (
  release_id INTEGER NOT NULL REFERENCES _release ON DELETE CASCADE,
  position INTEGER NOT NULL,
  path_id INTEGER NOT NULL REFERENCES _phrase,
  class TEXT NOT NULL,
  previous_class TEXT NOT NULL,
  counts INTEGER NOT NULL,
  edited INTEGER NOT NULL,
  rule_id INTEGER REFERENCES _phrase,
  evidence_id INTEGER REFERENCES _phrase,
  PRIMARY KEY (release_id, position)
) STRICT, WITHOUT ROWID;

CREATE TABLE _decision_list (id INTEGER PRIMARY KEY, digest BLOB NOT NULL UNIQUE) STRICT;

CREATE TABLE _decision (
  list_id INTEGER NOT NULL REFERENCES _decision_list ON DELETE CASCADE,
  position INTEGER NOT NULL,
  kind_id INTEGER NOT NULL REFERENCES _phrase,
  about_id INTEGER REFERENCES _phrase,
  outcome_id INTEGER NOT NULL REFERENCES _phrase,
  rule_id INTEGER REFERENCES _phrase,
  evidence_id INTEGER REFERENCES _phrase,
  PRIMARY KEY (list_id, position)
) STRICT, WITHOUT ROWID;

CREATE TABLE _told ( -- what a release held at the last digest
  component_id INTEGER NOT NULL REFERENCES _component ON DELETE CASCADE,
  tag TEXT NOT NULL,
  kind TEXT NOT NULL,
  revision TEXT NOT NULL, -- a commit, or a chart's digest
  latest INTEGER NOT NULL,
  snapshot_id INTEGER NOT NULL REFERENCES _snapshot,
  PRIMARY KEY (component_id, tag)
) STRICT, WITHOUT ROWID;

CREATE TABLE _gate_failure ( -- one that no run has exited with yet
  id INTEGER PRIMARY KEY,
  message TEXT NOT NULL
) STRICT;

CREATE TABLE _stated_namespace (
  source_id INTEGER NOT NULL REFERENCES _source ON DELETE CASCADE,
  position INTEGER NOT NULL,
  object_id INTEGER NOT NULL REFERENCES _object,
  authored_id INTEGER REFERENCES _object,
  path_id INTEGER REFERENCES _phrase,
  line INTEGER,
  enforce TEXT NOT NULL, -- the Pod Security level
  PRIMARY KEY (source_id, position)
) STRICT, WITHOUT ROWID;

CREATE TABLE _stated_token_secret (
  source_id INTEGER NOT NULL REFERENCES _source ON DELETE CASCADE,
  position INTEGER NOT NULL,
  object_id INTEGER NOT NULL REFERENCES _object,
  authored_id INTEGER REFERENCES _object,
  path_id INTEGER REFERENCES _phrase,
  line INTEGER,
  account_id INTEGER REFERENCES _phrase,
  PRIMARY KEY (source_id, position)
) STRICT, WITHOUT ROWID;

CREATE TABLE _stated_option (
  source_id INTEGER NOT NULL REFERENCES _source ON DELETE CASCADE,
  position INTEGER NOT NULL,
  option_id INTEGER NOT NULL REFERENCES _phrase, -- JSON of the setting and its objects, which only the analysis reads
  PRIMARY KEY (source_id, position)
) STRICT, WITHOUT ROWID;

CREATE TABLE _option ( -- permissions that one declaration gives only under a setting
  snapshot_id INTEGER NOT NULL REFERENCES _snapshot ON DELETE CASCADE,
  number INTEGER NOT NULL,
  install INTEGER NOT NULL,
  setting_id INTEGER NOT NULL REFERENCES _phrase,
  confirmed INTEGER NOT NULL,
  forced INTEGER NOT NULL,
  narrows INTEGER NOT NULL,
  subject_id INTEGER REFERENCES _object,
  namespace_id INTEGER REFERENCES _phrase,
  role_id INTEGER NOT NULL REFERENCES _object,
  binding_id INTEGER REFERENCES _object,
  path_id INTEGER REFERENCES _phrase, -- of the binding, for a role that is built in
  line INTEGER,
  set_id INTEGER NOT NULL REFERENCES _permission_set,
  rule_list_id INTEGER REFERENCES _rule_list,
  PRIMARY KEY (snapshot_id, number)
) STRICT, WITHOUT ROWID;

CREATE TABLE _new_option (
  release_id INTEGER NOT NULL REFERENCES _release ON DELETE CASCADE,
  number INTEGER NOT NULL,
  set_id INTEGER NOT NULL REFERENCES _permission_set,
  doubt_id INTEGER REFERENCES _phrase,
  PRIMARY KEY (release_id, number)
) STRICT, WITHOUT ROWID;

CREATE TABLE _route ( -- the hops of a path, shared by the releases that have the same
  id INTEGER PRIMARY KEY,
  digest BLOB NOT NULL UNIQUE,
  assumes_id INTEGER REFERENCES _phrase, -- a JSON array
  doubt_id INTEGER REFERENCES _phrase
) STRICT;

CREATE TABLE _hop (
  route_id INTEGER NOT NULL REFERENCES _route ON DELETE CASCADE,
  position INTEGER NOT NULL,
  edge_id INTEGER NOT NULL REFERENCES _phrase,
  from_id INTEGER NOT NULL REFERENCES _phrase,
  to_id INTEGER NOT NULL REFERENCES _phrase,
  act_id INTEGER NOT NULL REFERENCES _phrase,
  path_id INTEGER REFERENCES _phrase,
  line INTEGER,
  PRIMARY KEY (route_id, position)
) STRICT, WITHOUT ROWID;

CREATE TABLE _hop_grant (
  route_id INTEGER NOT NULL REFERENCES _route ON DELETE CASCADE,
  hop INTEGER NOT NULL,
  position INTEGER NOT NULL,
  permission_id INTEGER NOT NULL REFERENCES _phrase,
  namespace_id INTEGER REFERENCES _phrase,
  role_id INTEGER NOT NULL REFERENCES _object,
  path_id INTEGER REFERENCES _phrase,
  line INTEGER,
  cuts INTEGER NOT NULL,
  cuts_all INTEGER NOT NULL,
  PRIMARY KEY (route_id, hop, position)
) STRICT, WITHOUT ROWID;

CREATE TABLE _path (
  snapshot_id INTEGER NOT NULL REFERENCES _snapshot ON DELETE CASCADE,
  subject_id INTEGER NOT NULL REFERENCES _object,
  number INTEGER NOT NULL,
  install INTEGER NOT NULL,
  installed_subject_id INTEGER NOT NULL REFERENCES _object,
  reaches INTEGER NOT NULL, -- 3 for cluster-admin, 2 for all-secrets, 1 for node
  hops INTEGER NOT NULL,
  unlikely INTEGER NOT NULL,
  inherited INTEGER NOT NULL,
  best INTEGER NOT NULL, -- of its subject and end, among all installs
  route_id INTEGER NOT NULL REFERENCES _route,
  PRIMARY KEY (snapshot_id, subject_id, number)
) STRICT, WITHOUT ROWID;

CREATE TABLE _reach (
  snapshot_id INTEGER NOT NULL REFERENCES _snapshot ON DELETE CASCADE,
  subject_id INTEGER NOT NULL REFERENCES _object,
  position INTEGER NOT NULL,
  installed_subject_id INTEGER NOT NULL REFERENCES _object,
  path_number INTEGER,
  exposure INTEGER NOT NULL,
  exposure_id INTEGER NOT NULL REFERENCES _phrase,
  workload_id INTEGER REFERENCES _object,
  unknown_role_id INTEGER REFERENCES _object,
  PRIMARY KEY (snapshot_id, subject_id)
) STRICT, WITHOUT ROWID;

CREATE TABLE _archive ( -- what a packaged chart holds, so that it is not opened again and can outlast its index entry
  component_id INTEGER NOT NULL REFERENCES _component ON DELETE CASCADE,
  hash TEXT NOT NULL,
  name TEXT NOT NULL,
  version TEXT NOT NULL,
  PRIMARY KEY (component_id, hash)
) STRICT, WITHOUT ROWID;

CREATE TABLE _new_path (
  release_id INTEGER NOT NULL REFERENCES _release ON DELETE CASCADE,
  number INTEGER NOT NULL,
  previous_hops INTEGER,
  doubt_id INTEGER REFERENCES _phrase,
  PRIMARY KEY (release_id, number)
) STRICT, WITHOUT ROWID;

CREATE TABLE _renamed_subject ( -- lets a path be followed back through the releases
  release_id INTEGER NOT NULL REFERENCES _release ON DELETE CASCADE,
  subject_id INTEGER NOT NULL REFERENCES _object,
  previous_id INTEGER NOT NULL REFERENCES _object,
  PRIMARY KEY (release_id, subject_id)
) STRICT, WITHOUT ROWID;

CREATE TABLE _pin (
  snapshot_id INTEGER NOT NULL REFERENCES _snapshot ON DELETE CASCADE,
  member TEXT NOT NULL,
  name TEXT NOT NULL, -- as the config has it
  revision TEXT NOT NULL,
  commit_sha TEXT,
  web_url TEXT,
  forge TEXT,
  installs TEXT NOT NULL, -- a JSON array of globs, empty for all
  defines_id INTEGER NOT NULL REFERENCES _phrase, -- a JSON array of its custom resources
  PRIMARY KEY (snapshot_id, member)
) STRICT, WITHOUT ROWID;

CREATE TABLE _clash (
  snapshot_id INTEGER NOT NULL REFERENCES _snapshot ON DELETE CASCADE,
  object_id INTEGER NOT NULL REFERENCES _object,
  member TEXT NOT NULL,
  other_member TEXT NOT NULL,
  only_id INTEGER NOT NULL REFERENCES _phrase,
  install INTEGER NOT NULL,
  other_install INTEGER NOT NULL,
  path_id INTEGER REFERENCES _phrase,
  line INTEGER,
  other_path_id INTEGER REFERENCES _phrase,
  other_line INTEGER,
  PRIMARY KEY (snapshot_id, object_id, member, other_member)
) STRICT, WITHOUT ROWID;
