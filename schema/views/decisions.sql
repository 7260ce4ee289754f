CREATE VIEW decisions (
  -- One row per decision about a path, install, role, account or tag, with the named rule that made it.
  component,
  tag,
  about, -- a path, an install, a role's authored name, an account as namespace/name, or the tag
  decision, -- completes a sentence about it
  rule,
  evidence, -- what the rule saw
  kind -- path, install, role, account or tag
) AS SELECT
  -- The casts give each column one type in all three parts. Otherwise a join would read the view for all releases.
  c.name,
  r.tag,
  r.tag,
  CAST(ifnull('follows ' || (SELECT tag FROM _release WHERE id = r.previous_id), 'has no predecessor') AS TEXT),
  r.rule,
  CAST(nullif(r.evidence, '') AS TEXT),
  CAST('tag' AS TEXT)
FROM _component c
CROSS JOIN _release r ON r.component_id = c.id AND r.retired_at IS NULL AND r.rule <> ''
UNION ALL
SELECT
  c.name,
  r.tag,
  (SELECT text FROM _phrase WHERE id = s.name_id),
  CAST(iif(topic.reference, iif(s.unreferenced, 'is unreferenced', 'is referred to'), 'has the class ' || s.class) AS TEXT),
  rule.text,
  (SELECT text FROM _phrase WHERE id = iif(topic.reference, s.reference_evidence_id, s.evidence_id)),
  CAST('path' AS TEXT)
FROM _component c
CROSS JOIN _release r ON r.component_id = c.id AND r.retired_at IS NULL
CROSS JOIN _snapshot_source ss ON ss.snapshot_id = r.snapshot_id
CROSS JOIN _source s ON s.id = ss.source_id
CROSS JOIN (SELECT value reference FROM json_each('[0, 1]')) topic
CROSS JOIN _phrase rule ON rule.id = iif(topic.reference, s.reference_rule_id, s.rule_id)
UNION ALL
SELECT
  c.name,
  r.tag,
  (SELECT text FROM _phrase WHERE id = d.about_id),
  (SELECT text FROM _phrase WHERE id = d.outcome_id),
  (SELECT text FROM _phrase WHERE id = d.rule_id),
  (SELECT text FROM _phrase WHERE id = d.evidence_id),
  (SELECT text FROM _phrase WHERE id = d.kind_id)
FROM _component c
CROSS JOIN _release r ON r.component_id = c.id AND r.retired_at IS NULL
CROSS JOIN _snapshot n ON n.id = r.snapshot_id
CROSS JOIN _decision d ON d.list_id IN (n.decisions_id, r.decisions_id);
