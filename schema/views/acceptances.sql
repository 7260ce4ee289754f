CREATE VIEW acceptances (
  -- One row per entry under accept: in the config.
  component, -- NULL here and in role and subject means any
  rule,
  role,
  subject,
  reason,
  expires, -- the last day on which it holds, or NULL
  expired
) AS SELECT
  component,
  rule,
  role,
  subject,
  reason,
  expires,
  ifnull(expires, '9999') < date('now')
FROM _acceptance;
