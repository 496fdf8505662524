-- What a session has run, read and changed where a rule on order holds, so that a restart forgets nothing.
-- A deed that is repeated replaces its row, so rowids give the order in which each last happened.
CREATE TABLE deeds (
    runtime TEXT NOT NULL,
    session TEXT NOT NULL,
    deed TEXT NOT NULL,
    project TEXT NOT NULL,
    at REAL NOT NULL,
    PRIMARY KEY (runtime, session, deed)
) STRICT;

-- Digests of what agents have sent on as prompts. `session` is the one in which the text is still the user's, if any.
CREATE TABLE relayed_prompts (
    digest TEXT PRIMARY KEY,
    session TEXT NOT NULL,
    until REAL NOT NULL
) STRICT, WITHOUT ROWID;
