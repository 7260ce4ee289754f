-- Every component's latest release and the size of what it ships.
--
-- `resources` and `permissions` are distinct over all roles. `added` and `removed` count the permissions that roles
-- gained and lost in that release. A component without a release has no tag.
--
-- :component
-- reads: release
SELECT r.component, r.tag, date(r.released_at) AS released, s.roles, s.wide_roles, s.resources, s.permissions,
  (SELECT count(*) FROM changes c WHERE c.component = r.component AND c.tag = r.tag AND c.change = 'added') AS added,
  (SELECT count(*) FROM changes c WHERE c.component = r.component AND c.tag = r.tag AND c.change = 'removed') AS removed,
  s.duplicates, s.gaps
FROM releases r
CROSS JOIN surface s USING (component, tag)
WHERE r.latest = 1
  AND r.component = :component
UNION ALL
SELECT component, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL
FROM components
WHERE tag IS NULL
  AND component = :component
ORDER BY 1;
