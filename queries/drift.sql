-- Permissions on which two sources of one role disagree, and since when.
--
-- Markers, manifests, charts, overlays and ClusterServiceVersions are compared both ways. The file and line are where
-- the permission is present.
--
-- :component
-- :tag
-- :role
-- reads: history
-- sections: component, tag, role, role_id, present_in, present_source, absent_in, absent_source
SELECT component, tag, role, role_id, present_in, present_source, absent_in, absent_source,
  api_group, resource, resource_name, url, group_concat(DISTINCT verb) AS verbs, since, path, line,
  (SELECT installed_role FROM roles n WHERE n.component = x.component AND n.tag = x.tag AND n.role_id = x.role_id) AS installed_role
FROM (
  SELECT d.*
  FROM releases r
  CROSS JOIN drift d USING (component, tag)
  WHERE true
    AND r.latest = 1 -- unless :tag
    AND r.component = :component
    AND r.tag = :tag
    AND (d.role = :role OR d.role_id IN (SELECT role_id FROM declarations n WHERE n.role = :role
      AND n.component = d.component AND n.tag = d.tag)) -- if :role
  ORDER BY d.verb
) x
GROUP BY component, tag, role, role_id, present_in, present_source, absent_in, absent_source,
  api_group, resource, resource_name, url, since, path, line
ORDER BY component, tag, role, role_id, present_in, present_source, absent_in, absent_source,
  api_group, resource, resource_name, url, since, path, line;
