-- A captured event has a key, by which the spool and transcripts store it once.
CREATE UNIQUE INDEX events_once ON events (json_extract(body, '$.key'), kind, project, at)
    WHERE kind IN ('prompt', 'reply', 'call', 'test');
CREATE INDEX events_by_session ON events (project, session, seq) WHERE kind IN ('prompt', 'reply', 'call', 'test');

-- Each session's latest event, and the last one that has been learned from.
CREATE TABLE sessions (
    project TEXT NOT NULL,
    session TEXT NOT NULL,
    latest INTEGER NOT NULL,
    learned INTEGER NOT NULL DEFAULT 0,
    PRIMARY KEY (project, session)
) STRICT, WITHOUT ROWID;
CREATE INDEX sessions_unlearned ON sessions (project, latest) WHERE latest > learned;

CREATE TRIGGER event_captured AFTER INSERT ON events WHEN new.kind IN ('prompt', 'reply', 'call', 'test') BEGIN
    INSERT INTO sessions (project, session, latest) VALUES (new.project, new.session, new.seq)
        ON CONFLICT DO UPDATE SET latest = new.seq;
END;
CREATE TRIGGER event_pruned AFTER DELETE ON events WHEN old.kind IN ('prompt', 'reply', 'call', 'test') BEGIN
    DELETE FROM sessions WHERE project = old.project AND session = old.session AND latest = old.seq;
END;

CREATE TABLE transcripts (
    path TEXT PRIMARY KEY,
    project TEXT NOT NULL,
    size INTEGER NOT NULL,
    position INTEGER NOT NULL,
    line INTEGER NOT NULL
) STRICT;

CREATE TABLE proposals (
    project TEXT NOT NULL,
    id TEXT NOT NULL,
    status TEXT NOT NULL,
    committed_at REAL,
    body TEXT NOT NULL,
    UNIQUE (project, id)
) STRICT;
