CREATE VIEW events (
  -- One row per thing that a sync saw happen to a tag.
  component,
  tag,
  event, -- baseline (the first sync, with the latest tag), added, moved or deleted
  revision, -- a commit, or a chart's digest
  old_revision,
  seen_at,
  event_id, -- grows with time
  reported -- 1 once a digest has told of it
) AS SELECT
  c.name,
  e.tag,
  e.kind,
  e.revision,
  e.old_revision,
  (SELECT started_at FROM _run WHERE id = e.run_id),
  e.id,
  e.reported
FROM _component c
CROSS JOIN _event e ON e.component_id = c.id;
