-- Tags that are not read as releases, and why.
--
-- :component
-- sections: component
SELECT component, tag, reason
FROM ignored_tags
WHERE component = :component
ORDER BY component, tag;
