-- `body` is the fact. The other columns are copies from it, to filter on.
CREATE TABLE facts (
    number INTEGER PRIMARY KEY AUTOINCREMENT,
    project TEXT NOT NULL,
    id TEXT NOT NULL,
    fingerprint INTEGER NOT NULL,
    kind TEXT NOT NULL,
    layer TEXT NOT NULL,
    lifecycle TEXT NOT NULL,
    verification TEXT NOT NULL,
    forgotten INTEGER NOT NULL,
    settled INTEGER NOT NULL,
    agent TEXT NOT NULL, -- The runtime or worker whose record it counts towards, if any.
    topic TEXT NOT NULL,
    session TEXT NOT NULL,
    observed_at REAL NOT NULL,
    body TEXT NOT NULL,
    examined INTEGER NOT NULL, -- Whether it has been compared with the facts that it could contradict.
    UNIQUE (id, project)
) STRICT;
CREATE INDEX facts_by_fingerprint ON facts (fingerprint);
CREATE INDEX facts_by_project ON facts (project);
CREATE INDEX facts_by_kind ON facts (project, lifecycle, kind, settled);
CREATE INDEX facts_by_agent ON facts (agent, lifecycle, verification) WHERE agent != '';
CREATE INDEX facts_unexamined ON facts (number) WHERE NOT examined;

-- Facts that could contradict each other share a key.
CREATE TABLE fact_keys (
    key INTEGER NOT NULL,
    fact INTEGER NOT NULL,
    PRIMARY KEY (key, fact)
) STRICT, WITHOUT ROWID;

CREATE TABLE fact_files (
    fact INTEGER NOT NULL,
    file TEXT NOT NULL,
    PRIMARY KEY (fact, file)
) STRICT, WITHOUT ROWID;
CREATE INDEX fact_files_by_file ON fact_files (file);

CREATE TRIGGER fact_added AFTER INSERT ON facts WHEN instr(new.body, '"files":') BEGIN
    INSERT INTO fact_files SELECT DISTINCT new.number, value FROM json_each(new.body, '$.files');
END;
CREATE TRIGGER fact_changed AFTER UPDATE OF body ON facts BEGIN
    DELETE FROM fact_files WHERE fact = old.number;
    INSERT INTO fact_files SELECT DISTINCT new.number, value FROM json_each(new.body, '$.files');
END;
CREATE TRIGGER fact_removed AFTER DELETE ON facts BEGIN
    DELETE FROM fact_files WHERE fact = old.number;
END;

CREATE TABLE links (
    project TEXT NOT NULL,
    source TEXT NOT NULL,
    relation TEXT NOT NULL,
    target TEXT NOT NULL,
    created_at REAL NOT NULL,
    reason TEXT NOT NULL,
    dismissed INTEGER NOT NULL,
    PRIMARY KEY (source, relation, target, project)
) STRICT, WITHOUT ROWID;
CREATE INDEX links_by_target ON links (target);
CREATE INDEX links_by_relation ON links (project, relation, created_at);

-- When each piece of periodic work last ran, so that its schedule outlasts restarts and sleep.
CREATE TABLE chores (name TEXT PRIMARY KEY, ran_at REAL NOT NULL) STRICT;
