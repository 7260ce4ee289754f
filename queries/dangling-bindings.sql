-- Bindings to a role or an account that the release does not ship.
--
-- Whoever creates that name later decides what is granted, or to whom. Built-in roles do not dangle.
-- `shipped_by` has the other components whose latest release installs that ClusterRole; a [platform](platforms.md) of
-- both shows what the binding grants.
--
-- :component
-- :tag
-- sections: component, tag
SELECT r.component, r.tag, f.rule, f.is_new, f.accepted, f.message, f.path, f.line, f.uncertain, f.installs,
  iif(f.rule = 'dangling-role' AND EXISTS (SELECT 1 FROM bindings b WHERE b.component = r.component AND b.tag = r.tag
      AND b.role_kind = 'ClusterRole' AND b.role = f.role AND b.subject IS f.subject), (
    SELECT group_concat(component, ', ') FROM (
      SELECT o.component FROM components o
      WHERE o.component <> r.component
        AND EXISTS (SELECT 1 FROM cluster_role_names n WHERE n.component = o.component AND n.tag = o.tag AND n.role = f.installed_role)
        AND NOT EXISTS (SELECT 1 FROM pins p WHERE p.component = o.component AND p.tag = o.tag)
      ORDER BY 1)), NULL) AS shipped_by
FROM releases r
CROSS JOIN findings f USING (component, tag)
WHERE true
  AND r.latest = 1 -- unless :tag
  AND r.component = :component
  AND r.tag = :tag
  AND f.rule IN ('dangling-role', 'dangling-subject')
ORDER BY r.component, f.rule, f.message, f.path, f.line;
