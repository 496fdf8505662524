-- HTTP tokens. `allows` is a Grant, as JSON.
CREATE TABLE tokens (
    name TEXT PRIMARY KEY,
    digest TEXT NOT NULL,
    allows TEXT NOT NULL
) STRICT;

-- What a framework keeps by path: a store's items, a graph's checkpoints. `words` is what a search can find.
CREATE TABLE documents (
    number INTEGER PRIMARY KEY,
    project TEXT NOT NULL,
    path TEXT NOT NULL,
    body BLOB NOT NULL,
    words TEXT NOT NULL,
    created_at REAL NOT NULL,
    updated_at REAL NOT NULL,
    UNIQUE (project, path)
) STRICT;

CREATE VIRTUAL TABLE document_words USING fts5(words, content = documents, content_rowid = number, tokenize = porter);

CREATE TRIGGER document_added AFTER INSERT ON documents WHEN new.words != '' BEGIN
    INSERT INTO document_words (rowid, words) VALUES (new.number, new.words);
END;

CREATE TRIGGER document_changed AFTER UPDATE OF words ON documents BEGIN
    INSERT INTO document_words (document_words, rowid, words) SELECT 'delete', old.number, old.words WHERE old.words != '';
    INSERT INTO document_words (rowid, words) SELECT new.number, new.words WHERE new.words != '';
END;

CREATE TRIGGER document_removed AFTER DELETE ON documents WHEN old.words != '' BEGIN
    INSERT INTO document_words (document_words, rowid, words) VALUES ('delete', old.number, old.words);
END;
