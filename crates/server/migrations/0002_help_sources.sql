-- A help page's source may now also be `added`: read from an address that the merchant gave.

-- The address that the page was read from. It outlasts edits and deletion, so that no crawl brings the page back.
ALTER TABLE help_pages ADD COLUMN read_from TEXT NOT NULL DEFAULT '';
-- The path of the file that the page came from, by which a corrected file finds it.
ALTER TABLE help_pages ADD COLUMN file TEXT NOT NULL DEFAULT '';
-- Why the page could not be read at the last try.
ALTER TABLE help_pages ADD COLUMN problem TEXT NOT NULL DEFAULT '';
-- An edited page kept the whole address that it was crawled at.
UPDATE help_pages SET read_from = url
WHERE source <> 'written' OR (url LIKE 'http%' AND site_id IN (SELECT site_id FROM crawls)
    AND EXISTS (SELECT 1 FROM origins WHERE origins.site_id = help_pages.site_id AND help_pages.url LIKE origins.origin || '/%'));

-- JSON: the addresses that the crawl left out, by reason.
ALTER TABLE crawls ADD COLUMN skipped TEXT NOT NULL DEFAULT '[]';
