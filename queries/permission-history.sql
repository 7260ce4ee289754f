-- The first and the last release in which a role had each permission.
--
-- It follows the tag family of the latest release, and each role through its renames. `releases` counts those that have
-- the permission; `returned` means that some release in between lacks it. Permissions are as written, so a wildcard
-- has a row of its own, which a filter keeps. `rbacledger blame` finds the commits.
--
-- :component (required)
-- :role
-- :resource only this URL or resource, by its plural name as in deployments.apps; without a group, in any group
-- :api_group only this API group
-- :verb only this verb
-- :prereleases (switch)
-- reads: history
-- sections: component
WITH series AS MATERIALIZED (
  SELECT r.component, r.tag, r.latest, row_number() OVER (ORDER BY r.seq) AS n
  FROM releases newest
  CROSS JOIN releases r ON r.component = newest.component AND r.family = newest.family
  WHERE newest.latest = 1 AND newest.component = :component
    AND (NOT r.prerelease OR r.latest) -- unless :prereleases
), names AS MATERIALIZED (
  SELECT x.role_id, x.role, x.installed_role, max(s.n)
  FROM series s
  CROSS JOIN roles x USING (component, tag)
  GROUP BY x.role_id
  HAVING sum(:role IN (x.role, x.installed_role) OR x.role_id IN (SELECT role_id FROM declarations n WHERE n.role = :role
    AND n.component = x.component AND n.tag = x.tag)) > 0 -- if :role
), lives AS (
  SELECT s.component, p.role_id, p.api_group, p.resource, p.resource_name, p.url, p.verb,
    min(s.n) AS first, max(s.n) AS last, count(*) AS releases, max(s.latest) AS in_latest
  FROM series s
  CROSS JOIN permissions p USING (component, tag)
  WHERE true
    AND (p.resource = :resource OR p.url = :resource OR p.resource = '*' AND :resource NOT GLOB '/*'
      OR p.resource = '*' || substr(:resource, instr(:resource, '/')) AND instr(:resource, '/') > 1
      OR p.url GLOB '*[*]' AND :resource GLOB '/*' AND instr(:resource, rtrim(p.url, '*')) = 1)
    AND p.api_group IN (:api_group, '*')
    AND p.verb IN (:verb, '*')
  GROUP BY p.role_id, p.api_group, p.resource, p.resource_name, p.url, p.verb
  ORDER BY p.verb
)
SELECT component, role, role_id, api_group, resource, resource_name, url, group_concat(verb) AS verbs,
  (SELECT tag FROM series WHERE n = first) AS first_tag,
  (SELECT tag FROM series WHERE n = last) AS last_tag,
  releases, in_latest, releases <= last - first AS returned, installed_role
FROM lives
CROSS JOIN names USING (role_id)
GROUP BY role, role_id, api_group, resource, resource_name, url, first, last, releases, in_latest
ORDER BY role, role_id, api_group, resource, resource_name, url, first, last, releases, in_latest;
