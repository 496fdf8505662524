-- `version` is new with each change, so a worker process can tell whether the world that it holds is current.
-- `tuned` says that the search over heuristics has seen this definition.
CREATE TABLE worlds (
    id TEXT PRIMARY KEY,
    project TEXT NOT NULL,
    name TEXT NOT NULL,
    version TEXT NOT NULL,
    by_user INTEGER NOT NULL,
    changed_at REAL NOT NULL,
    tuned INTEGER NOT NULL,
    UNIQUE (project, name)
) STRICT;

-- Apart from its world's row, which each step rewrites.
CREATE TABLE world_definitions (
    world TEXT PRIMARY KEY,
    project TEXT NOT NULL,
    body BLOB NOT NULL
) STRICT;

CREATE TABLE world_log (
    seq INTEGER PRIMARY KEY,
    world TEXT NOT NULL,
    project TEXT NOT NULL,
    body BLOB NOT NULL
) STRICT;
CREATE INDEX world_log_by_world ON world_log (world, seq);
