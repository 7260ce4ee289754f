-- Bindings to a role or an account that the release does not ship.
--
-- Whoever creates that name later decides what is granted, or to whom. Built-in roles do not dangle.
--
-- :component
-- :tag
-- sections: component, tag
SELECT r.component, r.tag, f.rule, f.is_new, f.accepted, f.message, f.path, f.line, f.uncertain, f.installs
FROM releases r
CROSS JOIN findings f USING (component, tag)
WHERE true
  AND r.latest = 1 -- unless :tag
  AND r.component = :component
  AND r.tag = :tag
  AND f.rule IN ('dangling-role', 'dangling-subject')
ORDER BY r.component, f.rule, f.message, f.path, f.line;
