-- Who can give itself more than it was granted, and by which rules.
--
-- These are the findings of bound subjects that can escalate, bind, impersonate, mint tokens or certificates, rewrite
-- what is admitted, or run code under another account. Accepted findings are included, disabled rules are not.
--
-- :component
-- :tag
-- sections: component, tag
SELECT component, tag, subject_kind, subject_namespace, subject,
  CASE max(severity_rank) WHEN 4 THEN 'critical' WHEN 3 THEN 'high' WHEN 2 THEN 'medium' WHEN 1 THEN 'low' ELSE 'info' END AS severity,
  max(is_new) AS is_new, replace(group_concat(DISTINCT rule), ',', ', ') AS rules,
  installed_subject_namespace, installed_subject, min(uncertain) AS uncertain
FROM (
  SELECT f.*
  FROM releases r
  CROSS JOIN findings f USING (component, tag)
  WHERE true
    AND r.latest = 1 -- unless :tag
    AND r.component = :component
    AND r.tag = :tag
    AND f.subject IS NOT NULL
    AND f.rule IN (
      'wildcard-all', 'wildcard-core', 'wildcard-write', 'bound-cluster-admin', 'bound-admin-edit',
      'escalate', 'bind', 'combo-escalate', 'combo-bind', 'impersonate-sa', 'impersonate-user-group',
      'token-mint', 'combo-token-secret', 'combo-csr', 'combo-steal-pods', 'configmap-aws-auth',
      'webhook-mutating', 'admission-policy-mutating', 'scc-use-privileged', 'scc-write', 'nodes-proxy',
      'pods-create', 'pods-modify', 'pods-exec', 'pods-ephemeral', 'workloads-write-apps', 'workloads-write-batch', 'workloads-write-rc')
  ORDER BY f.rule
)
GROUP BY component, subject, subject_namespace, subject_kind, installed_subject, installed_subject_namespace
ORDER BY component, max(severity_rank) DESC, subject, subject_namespace, subject_kind, installed_subject, installed_subject_namespace;
