CREATE VIEW surface (
  -- One row per release, with the size of what it ships.
  component,
  tag,
  roles,
  wide_roles,
  resources, -- distinct over all roles
  permissions, -- distinct over all roles
  duplicates,
  markers,
  gaps -- only those of a class that counts
) AS SELECT
  c.name,
  r.tag,
  n.roles,
  n.wide_roles,
  n.resources,
  n.permissions,
  n.duplicates,
  n.markers,
  n.gaps
FROM _component c
CROSS JOIN _release r ON r.component_id = c.id AND r.retired_at IS NULL
CROSS JOIN _snapshot n ON n.id = r.snapshot_id;
