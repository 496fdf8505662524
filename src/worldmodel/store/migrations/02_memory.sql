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
CREATE INDEX facts_by_kind ON facts (project, lifecycle, kind, settled);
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

-- How many unforgotten facts there are of each sort, so that no summary has to read them all.
CREATE TABLE fact_counts (
    owner TEXT NOT NULL,
    layer TEXT NOT NULL,
    topic TEXT NOT NULL,
    kind TEXT NOT NULL,
    lifecycle TEXT NOT NULL,
    verification TEXT NOT NULL,
    agent TEXT NOT NULL,
    count INTEGER NOT NULL,
    PRIMARY KEY (owner, layer, topic, kind, lifecycle, verification, agent)
) STRICT, WITHOUT ROWID;

CREATE TRIGGER fact_added AFTER INSERT ON facts WHEN NOT new.forgotten BEGIN
    INSERT INTO fact_files SELECT DISTINCT new.number, value FROM json_each(new.body, '$.files')
        WHERE instr(new.body, '"files":');
    INSERT INTO fact_counts
        VALUES (new.project, new.layer, new.topic, new.kind, new.lifecycle, new.verification, new.agent, 1)
        ON CONFLICT DO UPDATE SET count = count + 1;
END;
CREATE TRIGGER fact_changed AFTER UPDATE OF project, body ON facts BEGIN
    DELETE FROM fact_files WHERE fact = old.number;
    INSERT INTO fact_files SELECT DISTINCT new.number, value FROM json_each(new.body, '$.files');
    UPDATE fact_counts SET count = count - 1 + old.forgotten
        WHERE (owner, layer, topic, kind, lifecycle, verification, agent)
            = (old.project, old.layer, old.topic, old.kind, old.lifecycle, old.verification, old.agent);
    INSERT INTO fact_counts VALUES
        (new.project, new.layer, new.topic, new.kind, new.lifecycle, new.verification, new.agent, 1 - new.forgotten)
        ON CONFLICT DO UPDATE SET count = count + excluded.count;
END;
CREATE TRIGGER fact_removed AFTER DELETE ON facts BEGIN
    DELETE FROM fact_files WHERE fact = old.number;
    UPDATE fact_counts SET count = count - 1 + old.forgotten
        WHERE (owner, layer, topic, kind, lifecycle, verification, agent)
            = (old.project, old.layer, old.topic, old.kind, old.lifecycle, old.verification, old.agent);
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
