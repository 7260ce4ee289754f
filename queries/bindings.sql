-- Which subject is bound to which role, and where that holds.
--
-- `in_namespace` is NULL for a cluster-wide binding, and `{{namespace}}` where only the installer knows it.
--
-- :component
-- :tag
-- :role
-- sections: component, tag
SELECT r.component, r.tag, b.subject_kind, b.subject_namespace, b.subject, b.role, b.role_id, b.namespace AS in_namespace,
  b.binding, b.path, b.line
FROM releases r
CROSS JOIN bindings b USING (component, tag)
WHERE true
  AND r.latest = 1 -- unless :tag
  AND r.component = :component
  AND r.tag = :tag
  AND b.role = :role
ORDER BY r.component, b.subject, b.subject_namespace, b.subject_kind, b.role, b.binding, b.namespace, b.path, b.line;
