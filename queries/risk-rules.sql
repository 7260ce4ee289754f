-- The rules behind the findings, with the config's changes applied.
--
-- A finding may rate lower than its rule, where a namespace or resource names confine the grant.
SELECT rule, severity, cis, disabled, why, advice
FROM risk_rules
ORDER BY instr('critical high medium low info', severity), rule;
