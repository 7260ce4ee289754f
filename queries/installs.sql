-- The ways of installing a release, the most usual first and the unreferenced last.
--
-- `subjects` counts those that hold any permission in the install. `--install` takes these names.
-- `path` is set where the name is not the path, as for a packaged chart.
--
-- :component
-- :tag
-- sections: component, tag
WITH chosen AS MATERIALIZED (
  SELECT component, tag, previous FROM releases
  WHERE true
    AND latest = 1 -- unless :tag
    AND component = :component
    AND tag = :tag
), holders AS MATERIALIZED (
  SELECT component, tag, install, count(*) AS subjects
  FROM (SELECT DISTINCT component, tag, install, subject_kind, subject_namespace, subject
    FROM chosen CROSS JOIN install_access USING (component, tag))
  GROUP BY component, tag, install
)
SELECT component, tag, install, i.channel, i.profile, ifnull(h.subjects, 0) AS subjects, i.unreferenced,
  r.previous IS NOT NULL AND i.previous_install IS NULL AND install <> '*' AS is_new,
  nullif(i.previous_install, install) AS moved_from, nullif(i.path, install) AS path
FROM chosen r
CROSS JOIN installs i USING (component, tag)
LEFT JOIN holders h USING (component, tag, install)
ORDER BY component, tag, i.position;
