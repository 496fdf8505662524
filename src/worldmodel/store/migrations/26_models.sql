-- The audit of requests to a language model, and the ledger of the daily cap. It has no `project`, so that resetting
-- one gives no tokens back. `tokens` is the most that a request can cost until its reply says what it did cost.
CREATE TABLE model_calls (
    seq INTEGER PRIMARY KEY,
    at REAL NOT NULL,
    task TEXT NOT NULL,
    model TEXT NOT NULL,
    prompt_hash TEXT NOT NULL,
    tokens INTEGER NOT NULL,
    outcome TEXT NOT NULL
) STRICT;
CREATE INDEX model_calls_by_time ON model_calls (at);

-- The wording that each model reads goals best with.
CREATE TABLE model_prompts (model TEXT PRIMARY KEY, variant TEXT NOT NULL) STRICT;

-- Changes that a model proposed, which wait for the user.
CREATE TABLE model_drafts (
    project TEXT NOT NULL,
    id TEXT NOT NULL,
    body TEXT NOT NULL,
    UNIQUE (project, id)
) STRICT;

-- A command stays on this machine and runs only in the checkout where the user declared it, so it is not journalled.
CREATE TABLE verifiers (
    project TEXT NOT NULL,
    fact TEXT NOT NULL,
    body TEXT NOT NULL,
    UNIQUE (project, fact)
) STRICT;

CREATE TABLE theorems (
    project TEXT NOT NULL,
    file TEXT NOT NULL,
    name TEXT NOT NULL,
    body TEXT NOT NULL,
    UNIQUE (project, file, name)
) STRICT;

CREATE TRIGGER fact_purged AFTER DELETE ON facts BEGIN
    DELETE FROM model_drafts WHERE instr(body, old.id);
    DELETE FROM verifiers WHERE fact = old.id;
END;
