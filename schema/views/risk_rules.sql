CREATE VIEW risk_rules (
  -- One row per risk rule, with the config's changes applied.
  rule,
  severity, -- before scope and names lower it
  why,
  advice,
  cis, -- its number in the CIS Kubernetes Benchmark, or NULL
  disabled,
  definition -- what it matches, as JSON
) AS SELECT
  id,
  severity,
  why,
  advice,
  cis,
  disabled,
  definition
FROM _risk_rule;
