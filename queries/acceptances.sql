-- The findings accepted in the config, and whether each entry is used, unused or expired.
--
-- `findings` counts what an entry names in the latest releases. An empty component, role or subject means any.
--
-- :component
WITH named AS MATERIALIZED (
  SELECT f.component, f.rule, f.role, f.subject, f.role_names, f.subject_names, f.severity_rank, f.scopes
  FROM releases r
  CROSS JOIN findings f USING (component, tag)
  WHERE r.latest = 1
    AND r.component = :component
    AND f.rule IN (SELECT rule FROM acceptances)
), counted AS MATERIALIZED (
  SELECT a.*, (
    SELECT count(*) FROM named f
    WHERE f.rule = a.rule AND ifnull(a.component, f.component) = f.component
      AND ifnull(a.severity_rank, 4) >= f.severity_rank
      AND (a.namespaces IS NULL OR NOT EXISTS (
        SELECT 1 FROM json_each(f.scopes) WHERE value NOT IN (SELECT value FROM json_each(a.namespaces))))
      AND (ifnull(a.role, f.role) IS f.role OR a.role IN (SELECT value FROM json_each(f.role_names)))
      AND (ifnull(a.subject, f.subject) IS f.subject OR a.subject IN (SELECT value FROM json_each(f.subject_names)))) AS findings
  FROM acceptances a
  WHERE ifnull(a.component, :component) = :component
)
SELECT CASE WHEN expired THEN 'expired' WHEN findings = 0 THEN 'unused' ELSE 'used' END AS state,
  component, rule, role, subject, findings, expires, reason, scope, severity
FROM counted
ORDER BY state, component, rule, role, subject, expires, reason, scope, severity;
