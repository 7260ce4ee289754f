-- What was assumed to read a source, and what its defaults hide.
--
-- `assumed` is a stand-in for something that only a cluster or an installer has. `hidden` is a template or a subchart
-- that holds RBAC and that no profile turns on. `wholesale` is a chart's value that takes rules or objects as they are, and
-- `unreached` is RBAC that no [option](options.md) was found for. `stale` is a latest release that the repository has left behind.
--
-- :component
-- :tag
-- sections: component, tag, source
SELECT DISTINCT r.component, r.tag, n.source, n.kind, n.note, n.path, n.line
FROM releases r
CROSS JOIN source_notes n USING (component, tag)
WHERE true
  AND r.latest = 1 -- unless :tag
  AND r.component = :component
  AND r.tag = :tag
ORDER BY r.component, n.source, n.kind, n.path, n.line, n.note;
