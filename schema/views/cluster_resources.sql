CREATE VIEW cluster_resources (
  -- One row per custom resource that a release defines without a namespace, and that no RoleBinding therefore reaches.
  component,
  tag,
  api_group,
  resource
) AS SELECT
  c.name,
  r.tag,
  ifnull((SELECT text FROM _phrase WHERE id = d.api_group_id), ''),
  (SELECT text FROM _phrase WHERE id = d.resource_id)
FROM _component c
CROSS JOIN _release r ON r.component_id = c.id AND r.retired_at IS NULL
CROSS JOIN _cluster_resource d ON d.snapshot_id = r.snapshot_id;
