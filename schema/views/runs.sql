CREATE VIEW runs (
  -- One row per component in each sync.
  component,
  run_id, -- grows with time
  command, -- sync or run
  started_at,
  finished_at, -- NULL if it was killed
  releases_read,
  error
) AS SELECT
  c.name,
  u.id,
  u.command,
  u.started_at,
  u.finished_at,
  cr.releases_read,
  cr.error
FROM _component c
CROSS JOIN _component_run cr ON cr.component_id = c.id
CROSS JOIN _run u ON u.id = cr.run_id;
