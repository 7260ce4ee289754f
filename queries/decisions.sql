-- Every decision about a path, install, role, account or tag, with the rule that made it.
--
-- `rbacledger explain` shows those about one thing, and says where the manual has each rule.
--
-- :component
-- :tag
-- reads: ledger
-- sections: component, tag, kind
WITH decided AS MATERIALIZED (
  SELECT r.component, r.tag, d.kind, d.about, d.decision, d.rule, d.evidence
  FROM releases r
  CROSS JOIN decisions d USING (component, tag)
  WHERE true
    AND r.latest = 1 -- unless :tag
    AND r.component = :component
    AND r.tag = :tag
)
SELECT DISTINCT * FROM decided
ORDER BY component, instr('tag path install role account', kind), about, decision, rule, evidence;
