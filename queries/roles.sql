-- The roles that a release ships, each once, the widest first.
--
-- `resources` counts distinct pairs of API group and resource. A role is `narrow` under 10, `medium` to 30, and `wide`
-- beyond that or with a wildcard group or resource.
--
-- :component
-- :tag
-- :role
-- sections: component, tag
SELECT r.component, r.tag, x.role, x.role_id, x.kind, x.width, x.resources, x.permissions, x.channel, x.path, x.line,
  x.installed_role, x.installs
FROM releases r
CROSS JOIN roles x USING (component, tag)
WHERE true
  AND r.latest = 1 -- unless :tag
  AND r.component = :component
  AND r.tag = :tag
  AND (:role IN (x.role, x.installed_role) OR x.role_id IN (SELECT role_id FROM declarations n WHERE n.role = :role
    AND n.component = x.component AND n.tag = x.tag)) -- if :role
ORDER BY r.component, x.width <> 'wide', x.resources DESC, x.role, x.role_id;
