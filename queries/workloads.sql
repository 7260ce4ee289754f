-- The workloads of a release, the account that each runs as, and the roles bound to it.
--
-- :component
-- :tag
-- sections: component, tag
WITH bound AS MATERIALIZED (
  SELECT component, subject_namespace, subject, group_concat(role, ', ') AS roles, group_concat(installed_role, ', ') AS installed_roles
  FROM (
    SELECT r.component, b.subject_namespace, b.subject, b.role, min(b.installed_role) AS installed_role
    FROM releases r
    CROSS JOIN bindings b USING (component, tag)
    WHERE true
      AND r.latest = 1 -- unless :tag
      AND r.component = :component
      AND r.tag = :tag
      AND b.subject_kind = 'ServiceAccount'
    GROUP BY r.component, b.subject_namespace, b.subject, b.role
    ORDER BY b.role
  )
  GROUP BY component, subject_namespace, subject
)
SELECT r.component, r.tag, w.workload, w.kind, w.subject_namespace, w.subject, b.roles, w.path, w.line,
  w.installed_workload, w.installed_subject_namespace, w.installed_subject, b.installed_roles
FROM releases r
CROSS JOIN workloads w USING (component, tag)
LEFT JOIN bound b ON b.component = r.component AND b.subject = w.subject AND b.subject_namespace IS w.subject_namespace
WHERE true
  AND r.latest = 1 -- unless :tag
  AND r.component = :component
  AND r.tag = :tag
ORDER BY r.component, w.workload, w.kind, w.subject_namespace, w.subject, w.path, w.line;
