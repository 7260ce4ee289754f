-- What may hold RBAC and could not be read, and why.
--
-- A change that a gap could explain is marked uncertain. `is_new` means that the previous release had no such gap.
--
-- :component
-- :tag
-- :history (switch, needs component)
-- :unshipped (switch)
-- sections: component, tag
SELECT r.component, r.tag, g.path, g.line, g.channel, g.class, g.is_new, g.reason
FROM releases r
CROSS JOIN gaps g USING (component, tag)
WHERE true
  AND r.latest = 1 -- unless :tag -- unless :history
  AND r.component = :component
  AND r.tag = :tag
  AND g.counts -- unless :unshipped
GROUP BY r.component, r.seq, g.path, g.line, g.channel, g.class, g.is_new, g.reason
ORDER BY r.component, r.seq, g.path, g.line, g.channel, g.class, g.is_new, g.reason;
