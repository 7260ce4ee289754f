-- Which subject is bound to which role, and where that holds.
--
-- `in_namespace` is NULL for a cluster-wide binding, and `{{namespace}}` where only the installer knows it.
--
-- :component
-- :tag
-- :role
-- sections: component, tag
SELECT r.component, r.tag, b.subject_kind, b.subject_namespace, b.subject, b.role, b.role_id, b.namespace AS in_namespace,
  b.binding, b.path, b.line, b.installed_subject_namespace, b.installed_subject, b.installed_role,
  b.installed_namespace AS installed_in_namespace, b.installed_binding, b.installs
FROM releases r
CROSS JOIN bindings b USING (component, tag)
WHERE true
  AND r.latest = 1 -- unless :tag
  AND r.component = :component
  AND r.tag = :tag
  AND (:role IN (b.role, b.installed_role) OR b.role_id IN (SELECT role_id FROM declarations n WHERE n.role = :role
    AND n.component = b.component AND n.tag = b.tag)) -- if :role
ORDER BY r.component, b.subject, b.subject_namespace, b.subject_kind, b.role, b.binding, b.namespace, b.path, b.line;
