CREATE VIEW default_access (
  -- One row per permission that every cluster gives to a group that everyone is in, whatever is installed.
  component,
  tag,
  subject_kind, -- ServiceAccount, User or Group
  subject_namespace, -- {{namespace}} where only the installer knows it
  subject,
  api_group, -- '' is the core group; NULL for a URL
  resource, -- with its subresource, as in pods/exec; NULL for a URL
  resource_name, -- NULL means any name
  url, -- a non-resource URL, or NULL
  verb,
  role,
  binding
) AS SELECT
  c.name,
  r.tag,
  u.kind,
  nullif(u.namespace, ''),
  u.name,
  p.api_group,
  p.resource,
  p.resource_name,
  p.url,
  p.verb,
  d.role,
  d.binding
FROM _component c
CROSS JOIN _release r ON r.component_id = c.id AND r.retired_at IS NULL
CROSS JOIN _default_grant d
CROSS JOIN _object u ON u.id = d.subject_id
CROSS JOIN _grant g ON g.set_id = d.set_id
CROSS JOIN _permission p ON p.id = g.permission_id;
