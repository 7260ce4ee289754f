-- What each subject gained since the previous release, or since the one that you run.
--
-- A permission is gained when nothing that the subject held covered it, whatever role or binding brought it.
-- With `--since`, all ways of installing count as one, an account is followed through a rename only when a workload
-- runs as it, and any gap in the earlier release makes a gain `uncertain`. `rbacledger diff COMPONENT FROM TO` is finer.
--
-- :component
-- :tag
-- :since (needs component) compare with this release instead of the previous one
-- sections: component, tag, since, subject_kind, subject_namespace, subject
WITH gained AS (
  SELECT a.*, a.previous AS since
  FROM releases r
  CROSS JOIN access_changes a USING (component, tag)
  WHERE true
    AND r.latest = 1 -- unless :tag
    AND r.component = :component
    AND r.tag = :tag
    AND a.change = 'added'
  ORDER BY a.component, a.subject, a.subject_namespace, a.subject_kind, a.in_namespace, a.api_group, a.resource, a.resource_name, a.url,
    a.uncertain, a.role, a.role_id, a.path, a.line, a.verb
)
SELECT component, tag, since, subject_kind, subject_namespace, subject, in_namespace,
  api_group, resource, resource_name, url, group_concat(DISTINCT verb) AS verbs, uncertain, role, role_id, path, line
FROM gained
GROUP BY component, subject, subject_namespace, subject_kind, in_namespace, api_group, resource, resource_name, url,
  uncertain, role, role_id, path, line
ORDER BY component, subject, subject_namespace, subject_kind, in_namespace, api_group, resource, resource_name, url,
  uncertain, role, role_id, path, line;

-- with :since
WITH ends (tag, is_now) AS (
  SELECT :since, 0
  UNION ALL
  SELECT r.tag, 1
  FROM releases r
  WHERE r.component = :component
    AND r.latest = 1 -- unless :tag
    AND r.tag = :tag
), bound AS MATERIALIZED (
  SELECT e.is_now, b.subject_kind AS kind, b.subject_namespace AS namespace, b.subject AS name, b.role_id,
    b.subject_namespace = '{{namespace}}' OR EXISTS (
      SELECT 1 FROM workloads w
      WHERE w.component = b.component AND w.tag = b.tag AND w.subject = b.subject AND w.subject_namespace = b.subject_namespace) AS own
  FROM ends e
  CROSS JOIN bindings b ON b.component = :component AND b.tag = e.tag
), unmatched AS MATERIALIZED (
  SELECT * FROM bound x
  WHERE kind = 'ServiceAccount' AND NOT EXISTS (
    SELECT 1 FROM bound y WHERE y.is_now <> x.is_now AND y.kind = x.kind AND y.namespace IS x.namespace AND y.name = x.name)
), moved AS MATERIALIZED (
  SELECT DISTINCT was.namespace AS old_namespace, was.name AS old_name, now.namespace, now.name
  FROM unmatched was, unmatched now
  WHERE now.is_now AND NOT was.is_now
    AND iif(now.name = was.name, now.own OR was.own, now.own AND was.own AND now.name <> 'default' AND now.role_id = was.role_id
      AND NOT EXISTS (SELECT 1 FROM unmatched u WHERE u.name = iif(u.is_now, was.name, now.name)))
), held AS MATERIALIZED (
  SELECT a.subject_kind, ifnull(m.namespace, a.subject_namespace) AS subject_namespace, ifnull(m.name, a.subject) AS subject,
    a.in_namespace, a.in_namespace IN (a.subject_namespace, '{{namespace}}') AS at_home,
    a.api_group, ifnull(a.resource, '*') AS resource, a.resource_name, a.url, a.verb
  FROM access a
  LEFT JOIN moved m ON m.old_name = a.subject AND m.old_namespace = a.subject_namespace
  WHERE a.component = :component AND a.tag = :since
), gained AS (
  SELECT a.*, :since AS since, (SELECT gaps > 0 FROM surface WHERE component = :component AND tag = :since) AS uncertain
  FROM releases r
  CROSS JOIN access a USING (component, tag)
  WHERE true
    AND r.latest = 1 -- unless :tag
    AND r.component = :component
    AND r.tag = :tag
    AND NOT EXISTS (
      SELECT 1
      FROM json_each(json_array(a.resource, '*', iif(instr(a.resource, '/'), '*' || substr(a.resource, instr(a.resource, '/')), NULL))) covering
      CROSS JOIN held h ON h.resource = covering.value || '' AND h.subject = a.subject
      WHERE h.subject_kind = a.subject_kind
        AND h.subject_namespace IS a.subject_namespace
        AND (h.in_namespace IS NULL OR h.in_namespace = a.in_namespace
          OR h.at_home AND a.in_namespace IN (a.subject_namespace, '{{namespace}}'))
        AND h.verb IN (a.verb, '*')
        AND (h.resource_name IS NULL OR h.resource_name = a.resource_name)
        AND iif(a.url IS NULL, h.api_group IN (a.api_group, '*'),
          h.url = a.url OR h.url GLOB '*[*]' AND instr(a.url, rtrim(h.url, '*')) = 1))
  ORDER BY a.verb
)
SELECT component, tag, since, subject_kind, subject_namespace, subject, in_namespace,
  api_group, resource, resource_name, url, group_concat(DISTINCT verb) AS verbs, uncertain, role, role_id, path, line
FROM gained
GROUP BY component, subject, subject_namespace, subject_kind, in_namespace, api_group, resource, resource_name, url,
  uncertain, role, role_id, path, line
ORDER BY component, subject, subject_namespace, subject_kind, in_namespace, api_group, resource, resource_name, url,
  uncertain, role, role_id, path, line;
