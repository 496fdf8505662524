-- The key that encrypts a project's graph checkpoints, which are in a file of their own.
CREATE TABLE checkpoint_keys (
    project TEXT PRIMARY KEY,
    key BLOB NOT NULL
) STRICT;
