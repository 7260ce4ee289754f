-- What each subject gained since the previous release, or since the one that you run.
--
-- A permission is gained when nothing that the subject held covered it, whatever role or binding brought it.
-- With `--since`, subjects are matched by name, so a renamed account gains all that it holds, and a gain is `uncertain`
-- when the earlier release has a gap. `rbacledger diff COMPONENT FROM TO` follows renames and weighs each gap.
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
  ORDER BY a.verb
)
SELECT component, tag, since, subject_kind, subject_namespace, subject, in_namespace,
  api_group, resource, resource_name, url, group_concat(DISTINCT verb) AS verbs, uncertain, role, role_id, path, line
FROM gained
GROUP BY component, subject, subject_namespace, subject_kind, in_namespace, api_group, resource, resource_name, url,
  uncertain, role, role_id, path, line
ORDER BY component, subject, subject_namespace, subject_kind, in_namespace, api_group, resource, resource_name, url,
  uncertain, role, role_id, path, line;

-- with :since
WITH held AS MATERIALIZED (
  SELECT subject_kind, subject_namespace, subject, in_namespace, api_group, ifnull(resource, '*') AS resource, resource_name, url, verb
  FROM access
  WHERE component = :component AND tag = :since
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
        AND (h.subject_namespace IS a.subject_namespace OR '{{namespace}}' IN (h.subject_namespace, a.subject_namespace))
        AND (h.in_namespace IS NULL OR h.in_namespace = a.in_namespace
          OR h.in_namespace = h.subject_namespace AND a.in_namespace = a.subject_namespace)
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
