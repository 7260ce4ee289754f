-- The kubebuilder RBAC markers of a release, and the role that each generates.
--
-- `ignored` says why controller-gen would not use a marker. The core group is shown as `core`.
--
-- :component
-- :tag
-- :role
-- :unshipped (switch)
-- sections: component, tag, path
SELECT r.component, r.tag, m.path, m.line, m.role, m.role_id,
  (SELECT group_concat(iif(value = '', 'core', value)) FROM json_each(m.api_groups)) AS api_groups,
  (SELECT group_concat(value) FROM json_each(m.resources)) AS resources,
  (SELECT group_concat(value) FROM json_each(m.resource_names)) AS resource_names,
  (SELECT group_concat(value) FROM json_each(m.urls)) AS urls,
  (SELECT group_concat(value) FROM json_each(m.verbs)) AS verbs,
  nullif(m.namespace, '') AS namespace, m.ignored, m.class,
  (SELECT installed_role FROM roles n WHERE n.component = m.component AND n.tag = m.tag AND n.role_id = m.role_id) AS installed_role
FROM releases r
CROSS JOIN markers m USING (component, tag)
WHERE true
  AND r.latest = 1 -- unless :tag
  AND r.component = :component
  AND r.tag = :tag
  AND (m.role = :role OR m.role_id IN (SELECT role_id FROM declarations n WHERE n.role = :role
    AND n.component = m.component AND n.tag = m.tag)) -- if :role
  AND (m.class = 'shipped' OR m.role_id IS NOT NULL) -- unless :unshipped
ORDER BY r.component, m.path, m.line, m.role;
