-- Tags that were moved or deleted, and chart versions that were published again, the newest first.
--
-- `rbacledger diff COMPONENT TAG~OLD_REVISION TAG` shows what a move changed.
--
-- :component
SELECT component, tag, event, seen_at, old_revision, iif(event = 'moved', revision, NULL) AS revision
FROM events
WHERE event IN ('moved', 'deleted')
  AND component = :component
ORDER BY event_id DESC;
