-- The wide roles of a release, and when each became wide.
--
-- A role is wide with more than 30 resources, or with a wildcard group or resource. `wide_since` is the release from
-- which it has been wide without a break, through renames, and `resources_then` is its size in that release.
--
-- :component
-- :tag
-- :role
-- reads: history
-- sections: component, tag
WITH RECURSIVE wide (component, tag, role, role_id, kind, resources, permissions, path, line, since, resources_then, previous, age,
  installed_role) AS (
  SELECT r.component, r.tag, x.role, x.role_id, x.kind, x.resources, x.permissions, x.path, x.line, r.tag, x.resources, r.previous, 0,
    x.installed_role
  FROM releases r
  CROSS JOIN roles x USING (component, tag)
  WHERE true
    AND r.latest = 1 -- unless :tag
    AND r.component = :component
    AND r.tag = :tag
    AND (:role IN (x.role, x.installed_role) OR x.role_id IN (SELECT role_id FROM declarations n WHERE n.role = :role
      AND n.component = x.component AND n.tag = x.tag)) -- if :role
    AND x.width = 'wide'
  UNION ALL
  SELECT w.component, w.tag, w.role, w.role_id, w.kind, w.resources, w.permissions, w.path, w.line, r.tag, x.resources, r.previous, w.age + 1,
    w.installed_role
  FROM wide w
  CROSS JOIN releases r ON r.component = w.component AND r.tag = w.previous
  CROSS JOIN roles x ON x.component = r.component AND x.tag = r.tag AND x.width = 'wide' AND x.role_id = w.role_id
)
SELECT component, tag, role, role_id, kind, resources, permissions, since AS wide_since, resources_then, path, line, installed_role
FROM (SELECT *, max(age) FROM wide GROUP BY component, role_id)
ORDER BY component, resources DESC, role, role_id;
