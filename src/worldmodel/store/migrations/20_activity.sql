-- Running totals for each hour since the epoch, so that no trend has to read the events.
CREATE TABLE activity (
    project TEXT NOT NULL,
    hour INTEGER NOT NULL,
    checks INTEGER NOT NULL,
    stopped INTEGER NOT NULL,
    warned INTEGER NOT NULL,
    characters INTEGER NOT NULL, -- Injected into agents' contexts.
    PRIMARY KEY (project, hour)
) STRICT, WITHOUT ROWID;

-- How many checks took how long, to two significant digits.
CREATE TABLE latencies (
    project TEXT NOT NULL,
    hour INTEGER NOT NULL,
    micros INTEGER NOT NULL,
    count INTEGER NOT NULL,
    PRIMARY KEY (project, hour, micros)
) STRICT, WITHOUT ROWID;

CREATE TRIGGER verdict_counted AFTER INSERT ON events WHEN new.kind = 'verdict' BEGIN
    INSERT INTO activity VALUES (
        new.project, CAST(new.at / 3600 AS INTEGER), 1,
        new.outcome IN ('deny', 'ask') AND json_extract(new.body, '$.observed') IS NULL,
        new.outcome = 'warn' AND json_extract(new.body, '$.observed') IS NULL, 0
    ) ON CONFLICT DO UPDATE SET
        checks = checks + 1, stopped = stopped + excluded.stopped, warned = warned + excluded.warned;
    INSERT INTO latencies
        SELECT new.project, CAST(new.at / 3600 AS INTEGER), CAST(printf('%.1e', micros) AS REAL), 1
        FROM (SELECT json_extract(new.body, '$.micros') AS micros) WHERE micros
        ON CONFLICT DO UPDATE SET count = count + 1;
END;

CREATE TRIGGER injection_counted AFTER INSERT ON events WHEN new.kind = 'injection' BEGIN
    INSERT INTO activity
        VALUES (new.project, CAST(new.at / 3600 AS INTEGER), 0, 0, 0, coalesce(json_extract(new.body, '$.characters'), 0))
        ON CONFLICT DO UPDATE SET characters = characters + excluded.characters;
END;

CREATE INDEX events_of_note ON events (project, seq)
    WHERE kind IN ('verdict', 'turn', 'compaction') AND outcome != 'pass';
