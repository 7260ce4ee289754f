CREATE VIEW notices (
  -- One row per lasting condition that a digest has told of, and will not tell of again while it lasts.
  component, -- NULL for an acceptance that holds for any
  kind, -- failing (a component), expired or unused (an acceptance)
  detail -- tells acceptances apart
) AS SELECT
  (SELECT name FROM _component WHERE id = n.component_id),
  n.kind,
  n.detail
FROM _notice n;
