-- Grants with a wildcard for the API group, the resource, the URL or the verb.
--
-- Only what Kubernetes takes for a wildcard is listed: `*`, `*/subresource`, and a URL that ends in `*`.
--
-- :component
-- :tag
-- :role
-- sections: component, tag
SELECT component, tag, role, role_id, api_group, resource, resource_name, url, group_concat(verb) AS verbs, path, line,
  (SELECT installed_role FROM roles n WHERE n.component = x.component AND n.tag = x.tag AND n.role_id = x.role_id) AS installed_role
FROM (
  SELECT p.*
  FROM releases r
  CROSS JOIN permissions p USING (component, tag)
  WHERE true
    AND r.latest = 1 -- unless :tag
    AND r.component = :component
    AND r.tag = :tag
    AND (p.role = :role OR p.role_id IN (SELECT role_id FROM declarations n WHERE n.role = :role
      AND n.component = p.component AND n.tag = p.tag)) -- if :role
    AND (p.verb = '*' OR p.api_group = '*' OR p.resource = '*' OR p.resource GLOB '[*]/*' AND p.resource <> '*/*'
      OR p.url GLOB '*[*]')
  ORDER BY p.verb
) x
GROUP BY component, tag, role, role_id, api_group, resource, resource_name, url, path, line
ORDER BY component, role, role_id, api_group, resource, resource_name, url, path, line;
