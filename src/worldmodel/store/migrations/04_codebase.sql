-- What the code was when a fact about it was last affirmed.
CREATE TABLE anchors (
    project TEXT NOT NULL,
    fact TEXT NOT NULL,
    body TEXT NOT NULL,
    PRIMARY KEY (project, fact)
) STRICT, WITHOUT ROWID;

-- A `test` of '' stands for the whole run. `failed` is null until a run shows the outcome.
CREATE TABLE predictions (
    project TEXT NOT NULL,
    root TEXT NOT NULL,
    at REAL NOT NULL,
    files TEXT NOT NULL,
    test TEXT NOT NULL,
    probability REAL NOT NULL,
    failed INTEGER
) STRICT;
CREATE INDEX predictions_by_project ON predictions (project, failed, at);

-- How the test runs that followed changes to a file went. `runs` is counted in the row for the whole run.
CREATE TABLE test_records (
    project TEXT NOT NULL,
    file TEXT NOT NULL,
    test TEXT NOT NULL,
    runs INTEGER NOT NULL,
    failures INTEGER NOT NULL,
    PRIMARY KEY (project, file, test)
) STRICT, WITHOUT ROWID;
