-- The time by which the site's conversations were last aged; zero before the first sweep.
ALTER TABLE sites ADD COLUMN swept_at BIGINT NOT NULL DEFAULT 0;
