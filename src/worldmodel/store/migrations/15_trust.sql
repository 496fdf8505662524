-- The checkouts whose linters may run, with a digest of each linter configuration as the user trusted it.
CREATE TABLE trusted_checkouts (
    root TEXT PRIMARY KEY,
    project TEXT NOT NULL,
    configs TEXT NOT NULL
) STRICT;
