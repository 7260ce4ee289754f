-- Changes of bindings, scope, names and aggregation, which need no new verb or resource in a rule.
--
-- | `change` | Meaning |
-- |---|---|
-- | `bound`, `unbound` | A subject got or lost a role. A change of scope is one of each. |
-- | `renamed` | A role has another name or kind. |
-- | `aggregated`, `disaggregated` | A role joined or left an aggregated role. |
-- | `unrestricted`, `restricted` | A grant lost or got its list of resource names. |
--
-- :component
-- :tag
-- :role
-- :history (switch, needs component)
-- sections: component, tag, previous
WITH chosen AS MATERIALIZED (
  SELECT r.component, r.tag, r.previous, r.seq
  FROM releases r
  WHERE true
    AND r.latest = 1 -- unless :tag -- unless :history
    AND r.component = :component
    AND r.tag = :tag
), named AS MATERIALIZED (
  -- A grant on any name that was added had names before, and one that was removed has them now.
  SELECT r.component, r.tag, side.change, x.role_id, api_group.value AS api_group, resource.value AS resource, verb.value AS verb
  FROM chosen r
  CROSS JOIN (SELECT 'added' AS change UNION ALL SELECT 'removed') side
  CROSS JOIN rules x ON x.component = r.component AND x.tag = iif(side.change = 'added', r.previous, r.tag)
  CROSS JOIN json_each(x.api_groups) api_group
  CROSS JOIN json_each(x.resources) resource
  CROSS JOIN json_each(x.verbs) verb
  WHERE x.resource_names <> '[]'
), wiring (component, tag, previous, seq, change, role, role_id, detail, uncertain, path, line, installed_role, installed_detail, installs) AS (
  SELECT r.component, r.tag, r.previous, r.seq, iif(b.change = 'added', 'bound', 'unbound'), b.role, b.role_id,
    b.subject_kind || ' ' || ifnull(b.subject_namespace || '/', '') || b.subject || ifnull(' in ' || b.namespace, ' cluster-wide'),
    b.uncertain, b.path, b.line, b.installed_role,
    b.subject_kind || ' ' || ifnull(b.installed_subject_namespace || '/', '') || b.installed_subject || ifnull(' in ' || b.installed_namespace, ' cluster-wide'),
    b.installs
  FROM chosen r
  CROSS JOIN binding_changes b USING (component, tag)
  UNION
  SELECT r.component, r.tag, r.previous, r.seq, x.change, x.role, x.role_id,
    CASE x.change WHEN 'renamed' THEN 'was ' WHEN 'aggregated' THEN 'into ' ELSE 'out of ' END || x.other_kind || ' ' || x.other_role,
    x.uncertain, x.path, x.line, x.installed_role,
    CASE x.change WHEN 'renamed' THEN 'was ' WHEN 'aggregated' THEN 'into ' ELSE 'out of ' END || x.other_kind || ' ' || x.installed_other_role,
    x.installs
  FROM chosen r
  CROSS JOIN role_changes x USING (component, tag)
  WHERE x.change NOT IN ('added', 'removed')
  UNION
  SELECT c.component, c.tag, c.previous, r.seq, iif(c.change = 'added', 'unrestricted', 'restricted'), c.role, c.role_id,
    c.resource || iif(c.api_group = '', '', ' in ' || c.api_group), c.uncertain, c.path, c.line, c.installed_role,
    c.resource || iif(c.api_group = '', '', ' in ' || c.api_group), c.installs
  FROM chosen r
  CROSS JOIN changes c USING (component, tag)
  WHERE (r.component, r.tag) IN (SELECT component, tag FROM named)
    AND c.resource_name IS NULL
    AND EXISTS (
      SELECT 1 FROM named n
      WHERE n.component = c.component AND n.tag = c.tag AND n.resource = c.resource AND n.api_group = c.api_group
        AND n.change = c.change AND n.role_id = c.role_id AND (n.verb = c.verb OR '*' IN (n.verb, c.verb)))
)
SELECT component, tag, previous, change, role, role_id, detail, uncertain, path, line, installed_role, installed_detail, installs
FROM wiring w
WHERE :role IN (role, installed_role) OR role_id IN (SELECT role_id FROM declarations n WHERE n.role = :role
  AND n.component = w.component AND n.tag = w.tag) -- if :role
ORDER BY component, seq, role, role_id, change, detail, uncertain, path, line;
