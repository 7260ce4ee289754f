CREATE VIEW workloads (
  -- One row per workload, with the service account that it runs as.
  component,
  tag,
  workload,
  kind, -- Deployment, DaemonSet, Job and so on
  subject_namespace, -- {{namespace}} where only the installer knows it
  subject,
  path,
  line
) AS SELECT
  c.name,
  r.tag,
  o.name,
  o.kind,
  nullif(u.namespace, ''),
  u.name,
  (SELECT text FROM _phrase WHERE id = w.path_id),
  w.line
FROM _component c
CROSS JOIN _release r ON r.component_id = c.id AND r.retired_at IS NULL
CROSS JOIN _workload w ON w.snapshot_id = r.snapshot_id
CROSS JOIN _object o ON o.id = w.object_id
CROSS JOIN _object u ON u.id = w.subject_id;
