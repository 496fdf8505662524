-- HTTP tokens. `allows` is a Grant, as JSON.
CREATE TABLE tokens (
    name TEXT PRIMARY KEY,
    digest TEXT NOT NULL,
    allows TEXT NOT NULL
) STRICT;

-- What a framework keeps by path: a store's items, a graph's checkpoints. `words` are stems, each between spaces.
CREATE TABLE documents (
    project TEXT NOT NULL,
    path TEXT NOT NULL,
    words TEXT NOT NULL,
    created_at REAL NOT NULL,
    updated_at REAL NOT NULL,
    body BLOB NOT NULL,
    PRIMARY KEY (project, path)
) STRICT;
