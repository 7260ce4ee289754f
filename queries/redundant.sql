-- Rules that grant nothing: in the wrong API group, matching no request, or granted already.
--
-- It joins the findings `wrong-api-group`, `matches-nothing` and `overwritten-rules` with the duplicates that are
-- `repeated` or `covered`.
--
-- :component
-- :tag
-- :role
-- sections: component, tag
SELECT r.component, r.tag, f.role, f.role_id, f.rule AS reason, f.message AS detail, f.path, f.line, f.installed_role
FROM releases r
CROSS JOIN findings f USING (component, tag)
WHERE true
  AND r.latest = 1 -- unless :tag
  AND r.component = :component
  AND r.tag = :tag
  AND (:role IN (f.role, f.installed_role) OR f.role_id IN (SELECT role_id FROM declarations n WHERE n.role = :role
    AND n.component = f.component AND n.tag = f.tag)) -- if :role
  AND f.rule IN ('wrong-api-group', 'matches-nothing', 'overwritten-rules')
UNION
SELECT r.component, r.tag, d.role, d.role_id, d.reason, d.resource || iif(d.api_group = '', '', ' in ' || d.api_group), d.path, d.line,
  (SELECT installed_role FROM roles n WHERE n.component = d.component AND n.tag = d.tag AND n.role_id = d.role_id) AS installed_role
FROM releases r
CROSS JOIN duplicates d USING (component, tag)
WHERE true
  AND r.latest = 1 -- unless :tag
  AND r.component = :component
  AND r.tag = :tag
  AND (d.role = :role OR d.role_id IN (SELECT role_id FROM declarations n WHERE n.role = :role
    AND n.component = d.component AND n.tag = d.tag)) -- if :role
  AND d.reason <> 'namesake'
ORDER BY 1, 3, 4, 5, 6, 7, 8;
