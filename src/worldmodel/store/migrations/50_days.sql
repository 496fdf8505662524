-- The days on which the daemon ran, in the order in which they came. Retention counts these and not the calendar's.
CREATE TABLE days (
    number INTEGER PRIMARY KEY,
    began_at REAL NOT NULL,
    last_event INTEGER NOT NULL -- The latest event from before it began.
) STRICT;

INSERT INTO days (began_at, last_event)
    SELECT min(at), min(seq) - 1 FROM events WHERE kind = 'verdict' GROUP BY CAST(at / 86400 AS INTEGER) ORDER BY 2;
