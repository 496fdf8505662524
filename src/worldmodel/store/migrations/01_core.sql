-- Times are seconds since the epoch. A `project` of '' is the user layer, which holds in every project.

CREATE TABLE machine (id TEXT NOT NULL) STRICT;
INSERT INTO machine VALUES (lower(hex(randomblob(8))));

CREATE TABLE projects (
    id TEXT PRIMARY KEY,
    name TEXT NOT NULL,
    root TEXT NOT NULL,
    remote TEXT NOT NULL,
    ignored INTEGER NOT NULL,
    merged_into TEXT NOT NULL
) STRICT;

-- Every change to a constraint, fact, link or world. `seq` orders it on this machine; `id` names it on all of them.
CREATE TABLE journal (
    seq INTEGER PRIMARY KEY AUTOINCREMENT,
    id TEXT NOT NULL UNIQUE,
    project TEXT NOT NULL,
    entity TEXT NOT NULL,
    entity_id TEXT NOT NULL,
    change TEXT NOT NULL,
    at REAL NOT NULL,
    author TEXT NOT NULL,
    machine TEXT NOT NULL,
    body TEXT NOT NULL
) STRICT;
CREATE INDEX journal_by_entity ON journal (entity_id);

CREATE TABLE events (
    seq INTEGER PRIMARY KEY AUTOINCREMENT,
    project TEXT NOT NULL,
    at REAL NOT NULL,
    kind TEXT NOT NULL,
    runtime TEXT NOT NULL,
    session TEXT NOT NULL,
    summary TEXT NOT NULL,
    outcome TEXT NOT NULL,
    body TEXT NOT NULL
) STRICT;
CREATE INDEX events_by_project ON events (project, kind, seq);

-- Those that no instruction file holds: added, learned or shared.
CREATE TABLE constraints (
    project TEXT NOT NULL,
    id TEXT NOT NULL,
    body TEXT NOT NULL,
    PRIMARY KEY (project, id)
) STRICT;

-- The rules last seen in each folder's instruction files, so that their coming and going is journalled.
CREATE TABLE file_constraints (
    project TEXT NOT NULL,
    folder TEXT NOT NULL,
    id TEXT NOT NULL,
    PRIMARY KEY (project, folder, id)
) STRICT, WITHOUT ROWID;

CREATE TABLE violations (
    project TEXT NOT NULL,
    constraint_id TEXT NOT NULL,
    count INTEGER NOT NULL,
    PRIMARY KEY (project, constraint_id)
) STRICT, WITHOUT ROWID;

CREATE TABLE overrides (
    id TEXT PRIMARY KEY,
    project TEXT NOT NULL,
    body TEXT NOT NULL
) STRICT;
