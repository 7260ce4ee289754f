-- Dangerous grants and mistakes, the worst and the new first.
--
-- `is_new` means that the previous release did not have the finding, and `accepted` that the config accepts it.
-- `risk-rules` says why each rule matters.
--
-- :component
-- :tag
-- :role
-- :implied (switch)
-- sections: component, tag
SELECT r.component, r.tag, f.severity, f.rule, f.is_new, f.accepted, f.message, f.role, f.role_id,
  f.subject_kind, f.subject_namespace, f.subject, f.path, f.line
FROM releases r
CROSS JOIN findings f USING (component, tag)
WHERE true
  AND r.latest = 1 -- unless :tag
  AND r.component = :component
  AND r.tag = :tag
  AND f.role = :role
  AND NOT f.implied -- unless :implied
ORDER BY f.severity_rank DESC, f.is_new DESC, f.accepted, r.component, f.rule, f.message, f.path, f.line;
