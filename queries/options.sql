-- What a chart grants only under a setting, with the smallest setting that does.
--
-- `setting` is spelt as helm's `--set` takes it. A setting that turns cluster-wide permissions into namespaced ones has
-- one row for each subject, which says so under `verbs`. [Options](options.md) has the details.
--
-- :component
-- :tag
-- sections: component, tag, install
WITH chosen AS MATERIALIZED (
  SELECT o.* FROM releases r
  CROSS JOIN options o USING (component, tag)
  WHERE true
    AND r.latest = 1 -- unless :tag
    AND r.component = :component
    AND r.tag = :tag
  ORDER BY o.verb
)
SELECT component, tag, install, setting, subject, in_namespace, api_group, ifnull(resource, url) AS resource,
  resource_name, group_concat(DISTINCT verb) AS verbs, role, confirmed, is_new, path, line
FROM chosen
WHERE NOT narrows
GROUP BY component, tag, install, setting, subject_kind, subject_namespace, subject, in_namespace, api_group,
  chosen.resource, url, resource_name, role, is_new, path, line
UNION ALL
SELECT component, tag, install, setting, subject, in_namespace, NULL, NULL, NULL,
  'limits ' || count(*) || ' to the namespace', min(role), confirmed, 0, NULL, NULL
FROM chosen
WHERE narrows
GROUP BY component, tag, install, setting, subject_kind, subject_namespace, subject, in_namespace
ORDER BY component, tag, install, setting, subject, in_namespace, api_group, resource, resource_name, role, is_new;
