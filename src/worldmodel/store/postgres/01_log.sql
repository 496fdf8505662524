-- One project's schema. A purge empties rows but never deletes one, so a member's place in the log stays valid.
CREATE TABLE log (
    seq bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    written_at timestamptz NOT NULL DEFAULT clock_timestamp(),
    written_by name NOT NULL DEFAULT session_user,
    kind text NOT NULL,
    subject text NOT NULL,
    target text NOT NULL,
    body text CHECK (octet_length(body) <= 1000000),
    digest bytea UNIQUE
);
CREATE INDEX ON log (subject);
CREATE INDEX ON log (target) WHERE target <> '';
CREATE INDEX ON log (subject) WHERE kind = 'purge';

-- The lock is held from before a number is drawn until the commit, so numbers become visible in order and a reader
-- that has seen one has seen all below it. A push is one statement: a member that vanishes cannot keep the lock.
CREATE FUNCTION push(entries json) RETURNS bigint LANGUAGE plpgsql SET search_path FROM CURRENT AS $$
DECLARE
    added bigint;
    purged text[] := ARRAY(SELECT e ->> 'subject' FROM json_array_elements(entries) e WHERE e ->> 'kind' = 'purge');
BEGIN
    PERFORM pg_advisory_xact_lock(hashtext(current_schema()));
    INSERT INTO log (kind, subject, target, body, digest)
        SELECT e.kind, e.subject, e.target, e.body, sha256(convert_to(e.body, 'UTF8'))
        FROM json_to_recordset(entries) AS e (kind text, subject text, target text, body text)
        WHERE NOT EXISTS (SELECT FROM log p WHERE p.kind = 'purge' AND p.subject IN (e.subject, e.target))
        ON CONFLICT (digest) DO NOTHING;
    GET DIAGNOSTICS added = ROW_COUNT;
    IF cardinality(purged) > 0 THEN
        UPDATE log SET body = NULL, digest = NULL
            WHERE kind IN ('fact', 'link') AND (subject = ANY (purged) OR target <> '' AND target = ANY (purged));
    END IF;
    IF added > 0 THEN
        PERFORM pg_notify(current_schema(), '');
    END IF;
    RETURN added;
END $$;
