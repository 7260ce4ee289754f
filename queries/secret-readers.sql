-- Who can read any secret in the cluster, and since when.
--
-- It lists cluster-wide `get`, `list` and `watch` without resource names, also through wildcards and built-in roles.
-- `since` is the last release in which a subject of that name went from none of these to some.
--
-- :component
-- :tag
-- reads: history
-- sections: component, tag
WITH reads AS NOT MATERIALIZED (
  SELECT * FROM access a
  WHERE a.in_namespace IS NULL AND a.resource_name IS NULL AND a.resource IN ('secrets', '*')
    AND a.api_group IN ('', '*') AND a.verb IN ('get', 'list', 'watch', '*')
), readers AS MATERIALIZED (
  SELECT component, tag, family, seq, subject_kind, subject_namespace, subject, group_concat(DISTINCT verb) AS verbs, role, role_id, path, line,
    installed_subject_namespace, installed_subject, installed_role
  FROM (
    SELECT r.family, r.seq, a.*
    FROM releases r
    CROSS JOIN reads a USING (component, tag)
    WHERE true
      AND r.latest = 1 -- unless :tag
      AND r.component = :component
      AND r.tag = :tag
    ORDER BY a.verb
  )
  GROUP BY component, subject_kind, subject_namespace, subject, role, role_id, path, line
), gains AS MATERIALIZED (
  SELECT DISTINCT e.component, e.tag, e.seq, e.previous, a.subject_kind, a.subject
  FROM (SELECT DISTINCT component, family, seq FROM readers) x
  CROSS JOIN releases e ON e.component = x.component AND e.family = x.family AND (e.seq = x.seq OR e.seq < x.seq AND NOT e.prerelease)
  CROSS JOIN access_changes a ON a.component = e.component AND a.tag = e.tag
  WHERE a.change = 'added' AND a.in_namespace IS NULL AND a.resource_name IS NULL AND a.resource IN ('secrets', '*')
    AND a.api_group IN ('', '*') AND a.verb IN ('get', 'list', 'watch', '*')
)
SELECT component, tag, subject_kind, subject_namespace, subject, verbs,
  coalesce(
    (SELECT g.tag FROM gains g
     WHERE g.component = x.component AND g.subject_kind = x.subject_kind AND g.subject = x.subject AND NOT EXISTS (
       SELECT 1 FROM reads a WHERE a.component = g.component AND a.tag = g.previous AND a.subject_kind = g.subject_kind AND a.subject = g.subject)
     ORDER BY g.seq DESC LIMIT 1),
    -- Never gained: it could in the first release that has it. The inner LIMIT keeps the search in order, so that it stops there.
    (SELECT e.tag FROM (
       SELECT tag FROM releases WHERE component = x.component AND family = x.family AND (seq = x.seq OR NOT prerelease) ORDER BY seq LIMIT -1) e
     WHERE EXISTS (
       SELECT 1 FROM reads a WHERE a.component = x.component AND a.tag = e.tag AND a.subject_kind = x.subject_kind AND a.subject = x.subject)
     LIMIT 1)) AS since,
  role, role_id, path, line, installed_subject_namespace, installed_subject, installed_role
FROM readers x
ORDER BY component, subject, subject_namespace, subject_kind, role, role_id, path, line;
