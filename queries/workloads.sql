-- The workloads of a release, the account that each runs as, and the roles bound to it.
--
-- :component
-- :tag
-- sections: component, tag
WITH bound AS MATERIALIZED (
  SELECT component, subject_namespace, subject, group_concat(role, ', ') AS roles
  FROM (
    SELECT DISTINCT r.component, b.subject_namespace, b.subject, b.role
    FROM releases r
    CROSS JOIN bindings b USING (component, tag)
    WHERE true
      AND r.latest = 1 -- unless :tag
      AND r.component = :component
      AND r.tag = :tag
      AND b.subject_kind = 'ServiceAccount'
    ORDER BY b.role
  )
  GROUP BY component, subject_namespace, subject
)
SELECT r.component, r.tag, w.workload, w.kind, w.subject_namespace, w.subject, b.roles, w.path, w.line
FROM releases r
CROSS JOIN workloads w USING (component, tag)
LEFT JOIN bound b ON b.component = r.component AND b.subject = w.subject AND b.subject_namespace IS w.subject_namespace
WHERE true
  AND r.latest = 1 -- unless :tag
  AND r.component = :component
  AND r.tag = :tag
ORDER BY r.component, w.workload, w.kind, w.subject_namespace, w.subject, w.path, w.line;
