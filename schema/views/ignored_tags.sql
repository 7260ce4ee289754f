CREATE VIEW ignored_tags (
  -- One row per tag that is not a release.
  component,
  tag,
  reason
) AS SELECT
  c.name,
  i.tag,
  (SELECT text FROM _phrase WHERE id = i.reason_id)
FROM _component c
CROSS JOIN _ignored_tag i ON i.component_id = c.id;
