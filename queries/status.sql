-- Each component's last good sync and last error, the failing first.
--
-- A component is `failing` when its last sync failed. What is stored of it stays.
--
-- :component
SELECT c.component, c.tag, (SELECT count(*) FROM releases r WHERE r.component = c.component) AS releases,
  c.failing, c.last_success_at, c.last_error_at, c.last_error
FROM components c
WHERE c.component = :component
ORDER BY c.failing DESC, c.component;
