-- The permissions that each role gained or lost since the previous release.
--
-- Changes go by meaning, so reordering or regrouping rules shows nothing. `uncertain` means that something unread
-- could explain the change. A removal has the file and line of the previous release. `rbacledger diff` tells more.
--
-- :component
-- :tag
-- :role
-- :history (switch, needs component)
-- sections: component, tag, previous
SELECT component, tag, previous, role, role_id, change, api_group, resource, resource_name, url,
  group_concat(DISTINCT verb) AS verbs, uncertain, path, line, installed_role, installs
FROM (
  SELECT r.seq, c.*
  FROM releases r
  CROSS JOIN changes c USING (component, tag)
  WHERE true
    AND r.latest = 1 -- unless :tag -- unless :history
    AND r.component = :component
    AND r.tag = :tag
    AND (:role IN (c.role, c.installed_role) OR c.role_id IN (SELECT role_id FROM declarations n WHERE n.role = :role
      AND n.component = c.component AND n.tag = c.tag)) -- if :role
  ORDER BY c.component, r.seq, c.role, c.role_id, c.change, c.api_group, c.resource, c.resource_name, c.url, c.uncertain, c.path, c.line, c.verb
)
GROUP BY component, seq, role, role_id, change, api_group, resource, resource_name, url, uncertain, path, line, installed_role, installs
ORDER BY component, seq, role, role_id, change, api_group, resource, resource_name, url, uncertain, path, line, installed_role, installs;
