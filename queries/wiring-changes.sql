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
), any_name AS MATERIALIZED (
  SELECT r.seq, c.*, iif(c.change = 'added', r.previous, r.tag) AS named_in
  FROM chosen r
  CROSS JOIN changes c USING (component, tag)
  WHERE c.resource IS NOT NULL AND c.resource_name IS NULL
), named AS MATERIALIZED (
  SELECT p.component, p.tag, p.role_id, p.api_group, p.resource, p.verb
  FROM (SELECT DISTINCT component, named_in FROM any_name) n
  CROSS JOIN permissions p ON p.component = n.component AND p.tag = n.named_in
  WHERE p.resource_name IS NOT NULL
), wiring (component, tag, previous, seq, change, role, role_id, detail, uncertain, path, line) AS (
  SELECT r.component, r.tag, r.previous, r.seq, iif(b.change = 'added', 'bound', 'unbound'), b.role, b.role_id,
    b.subject_kind || ' ' || ifnull(b.subject_namespace || '/', '') || b.subject || ifnull(' in ' || b.namespace, ' cluster-wide'),
    b.uncertain, b.path, b.line
  FROM chosen r
  CROSS JOIN binding_changes b USING (component, tag)
  UNION
  SELECT r.component, r.tag, r.previous, r.seq, x.change, x.role, x.role_id,
    CASE x.change WHEN 'renamed' THEN 'was ' WHEN 'aggregated' THEN 'into ' ELSE 'out of ' END || x.other_kind || ' ' || x.other_role,
    x.uncertain, x.path, x.line
  FROM chosen r
  CROSS JOIN role_changes x USING (component, tag)
  WHERE x.change NOT IN ('added', 'removed')
  UNION
  SELECT c.component, c.tag, c.previous, c.seq, iif(c.change = 'added', 'unrestricted', 'restricted'), c.role, c.role_id,
    c.resource || iif(c.api_group = '', '', ' in ' || c.api_group), c.uncertain, c.path, c.line
  FROM any_name c
  CROSS JOIN named p ON p.component = c.component AND p.tag = c.named_in AND p.role_id = c.role_id
    AND p.api_group = c.api_group AND p.resource = c.resource AND (p.verb = c.verb OR '*' IN (p.verb, c.verb))
)
SELECT component, tag, previous, change, role, role_id, detail, uncertain, path, line
FROM wiring
WHERE role = :role
ORDER BY component, seq, role, role_id, change, detail, uncertain, path, line;
