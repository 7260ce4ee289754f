-- The size of each release, and how it differs from the previous one.
--
-- It follows the tag family of the latest release. A delta is against `previous`, which is not always the row above:
-- a patch release that came out later is no predecessor. The table format adds a chart of resources and permissions.
--
-- :component
-- :prereleases (switch)
-- reads: history
-- sections: component
WITH sizes AS MATERIALIZED (
  SELECT r.component, r.tag, r.seq, r.previous, r.released_at, s.roles, s.wide_roles, s.resources, s.permissions, s.gaps
  FROM releases newest
  CROSS JOIN releases r ON r.component = newest.component AND r.family = newest.family
  CROSS JOIN surface s ON s.component = r.component AND s.tag = r.tag
  WHERE newest.latest = 1
    AND newest.component = :component
    AND (NOT r.prerelease OR r.latest) -- unless :prereleases
)
SELECT s.component, s.tag, s.previous, date(s.released_at) AS released,
  s.roles, s.roles - p.roles AS roles_delta,
  s.wide_roles, s.wide_roles - p.wide_roles AS wide_roles_delta,
  s.resources, s.resources - p.resources AS resources_delta,
  s.permissions, s.permissions - p.permissions AS permissions_delta,
  s.gaps
FROM sizes s
LEFT JOIN sizes p ON p.component = s.component AND p.tag = s.previous
ORDER BY s.component, s.seq;
