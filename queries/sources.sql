-- What was read in a release, and what counted.
--
-- Only the class `shipped` counts, or `example` in a release with no shipped role. A role that several sources state is
-- among the `counted_roles` of just one. `include` and `exclude` in the config overrule a class.
--
-- :component
-- :tag
-- sections: component, tag
SELECT r.component, r.tag, s.source, s.channel, s.class, s.roles, s.counted_roles, s.bindings, s.gaps
FROM releases r
CROSS JOIN sources s USING (component, tag)
WHERE true
  AND r.latest = 1 -- unless :tag
  AND r.component = :component
  AND r.tag = :tag
ORDER BY r.component, s.counted_roles = 0, s.class <> 'shipped', s.class, s.source, s.channel;
