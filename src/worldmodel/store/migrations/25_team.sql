-- The projects that have joined a team. The URL, with its password, is in the file `teams/ID` and so in no backup.
CREATE TABLE teams (
    project TEXT PRIMARY KEY,
    id TEXT NOT NULL,
    remote TEXT NOT NULL,
    address TEXT NOT NULL,
    name TEXT NOT NULL,
    pushed INTEGER NOT NULL, -- The last change of our journal that the server has.
    pulled INTEGER NOT NULL, -- The last entry of the server's log that we have,
    stamp TEXT NOT NULL -- and when the server wrote it.
) STRICT;

-- The facts and constraints that the team knows of. All their changes travel.
CREATE TABLE shared (
    project TEXT NOT NULL,
    id TEXT NOT NULL,
    PRIMARY KEY (project, id)
) STRICT, WITHOUT ROWID;
