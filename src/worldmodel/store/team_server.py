"""A team's PostgreSQL server. Each project has a schema, and `postgres/NN_name.sql` takes one to format NN."""

import os
import re
from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import aclosing, asynccontextmanager
from pathlib import Path
from typing import Any, NamedTuple

import anyio
import psycopg
from psycopg import pq, sql
from psycopg.conninfo import conninfo_to_dict, make_conninfo

from worldmodel.errors import UserError
from worldmodel.ids import derived_id
from worldmodel.text import one_line

STEPS = sorted(Path(__file__).with_name("postgres").glob("*.sql"))
PAGE = 2000
ANSWER_SECONDS = 60
_DEFAULTS = {"connect_timeout": "5", "tcp_user_timeout": "15000", "application_name": "worldmodel"}
_FILES = ("sslrootcert", "sslcert", "sslkey", "sslcrl", "passfile")
_LOCAL = re.compile(r"|/.*|localhost|127(?:\.\d+){3}|::1")
_BAD_URL = "That is not a PostgreSQL URL. Write postgresql://ROLE:PASSWORD@HOST/DATABASE, with @ as %40 and / as %2F."
_STAMP = "extract(epoch FROM written_at)::text"


class Page(NamedTuple):
    """The next entries of the log. Each kind's bodies are one text, a line each, so that a page is a single row."""

    last: int
    stamp: str
    size: int
    facts: str
    links: str
    constraints: str


def connection_string(url: str, variables: Mapping[str, str], cwd: str) -> str:
    """All that libpq needs, settled now: later connections are made by a daemon with some agent's environment."""
    options = _DEFAULTS | {
        option.keyword.decode(): variables[option.envvar.decode()]
        for option in pq.Conninfo.get_defaults()
        if option.envvar and variables.get(option.envvar.decode())
    }
    options |= _parse(url)
    options |= {name: os.path.join(cwd, options[name]) for name in _FILES if options.get(name, "system") != "system"}
    if options.get("sslrootcert") == "system":
        options.setdefault("sslmode", "verify-full")
    if "service" not in options:
        hosts = f"{options.get('host', '')},{options.get('hostaddr', '')}".split(",")
        options.setdefault("sslmode", "prefer" if all(map(_LOCAL.fullmatch, hosts)) else "require")
    return make_conninfo("", **options)


def _parse(url: str) -> dict[str, str]:
    """libpq's complaints quote what it was given, and it would take half of an unescaped password for the host."""
    try:
        given = {key: str(value) for key, value in conninfo_to_dict(url.strip()).items()}
    except (psycopg.Error, ValueError):
        raise UserError(_BAD_URL) from None
    place = given.get("host", "") + given.get("dbname", "")
    if not given or "@" in place or not given.get("port", "0").replace(",", "0").isdigit():
        raise UserError(_BAD_URL)
    return given


def address(conninfo: str) -> str:
    """What may be shown of it."""
    parts = conninfo_to_dict(conninfo)
    user, port = f"{parts['user']}@" if "user" in parts else "", f":{parts['port']}" if "port" in parts else ""
    return f"postgresql://{user}{parts.get('host', '')}{port}/{parts.get('dbname', '')}"


@asynccontextmanager
async def connect(conninfo: str, remote: str) -> AsyncIterator["Server"]:
    """Whatever goes wrong with the server, here or in the block, is a `UserError`."""
    for name in [name for name in os.environ if name.startswith("PG")]:
        del os.environ[name]  # It came with whichever agent started the daemon, and is about some other database.
    try:
        connection = await psycopg.AsyncConnection.connect(conninfo, autocommit=True, client_encoding="utf8")
        try:
            server = Server(connection, remote)
            await server.run("SET search_path = {schema}; SET default_transaction_isolation = 'read committed'")
            yield server
        finally:
            await connection.close()
    except psycopg.errors.InsufficientPrivilege as error:
        remedy = "A project's first member needs CREATE on the database, and admits others with `team grant ROLE`."
        raise UserError(f"{address(conninfo)} refused: {error.diag.message_primary}. {remedy}") from None
    except (psycopg.Error, TimeoutError) as error:
        reason = error.diag.message_primary if isinstance(error, psycopg.Error) else "it does not answer"
        remedy = ". To do without TLS, add ?sslmode=disable." if "does not support SSL" in str(error) else ""
        raise UserError(f"{address(conninfo)} failed: {one_line(reason or str(error), 300)}{remedy}") from None


class Server:
    def __init__(self, connection: psycopg.AsyncConnection[Any], remote: str) -> None:
        self._connection, self._remote = connection, remote
        self.schema = f"worldmodel_{derived_id(remote)}"

    @property
    def role(self) -> str:
        return self._connection.info.user

    async def run(self, statement: str, *values: object, **names: sql.Composable) -> Any:
        """Returns the first row, if there is one."""
        query = sql.SQL(statement).format(schema=sql.Identifier(self.schema), **names)
        with anyio.fail_after(ANSWER_SECONDS):
            cursor = await self._connection.execute(query, values or None)
            return await cursor.fetchone() if cursor.description else None

    async def _format(self) -> int:
        if not await self.run("SELECT 1 FROM pg_tables WHERE schemaname = %s AND tablename = 'format'", self.schema):
            return 0
        version: int = (await self.run("SELECT version FROM {schema}.format"))[0]
        if version > len(STEPS):
            raise UserError(f"The team's server was set up by a newer worldmodel (format {version}). Upgrade to sync.")
        return version

    async def migrate(self) -> None:
        """All of it or none, and one member at a time. A schema that is up to date needs no right but to read."""
        if await self._format() == len(STEPS):
            return
        await self.run("SELECT pg_advisory_lock(hashtext(%s))", self.schema)
        await self.run("BEGIN")
        if not (version := await self._format()):
            if not await self.run("SELECT 1 FROM pg_namespace WHERE nspname = %s", self.schema):
                await self.run("CREATE SCHEMA {schema}")
            await self.run("CREATE TABLE format (version integer NOT NULL, remote text NOT NULL)")
            await self.run("INSERT INTO format VALUES (0, %s)", self._remote)
        for step in STEPS[version:]:
            await self.run(step.read_text("utf-8"))
        await self.run("UPDATE format SET version = %s", len(STEPS))
        await self.run("COMMIT")
        await self.run("SELECT pg_advisory_unlock(hashtext(%s))", self.schema)

    async def may_write(self) -> bool:
        query = "SELECT 1 WHERE has_any_column_privilege('log', 'INSERT') AND NOT current_setting(%s)::bool"
        return bool(await self.run(query, "transaction_read_only"))

    async def grant(self, role: str, *, read_only: bool) -> None:
        """A writer can add to the log and empty its rows, but cannot choose whose name a row bears."""
        owns = "SELECT 1 FROM pg_class WHERE oid = 'log'::regclass AND pg_has_role(relowner, 'USAGE')"
        if not await self.run(owns):
            raise UserError("Only the role that first joined this project can grant access to it.")
        if not await self.run("SELECT 1 FROM pg_roles WHERE rolname = %s AND rolname <> current_user", role):
            raise UserError(f"The server has no other role called {role!r}. Make one with CREATE ROLE.")
        writing = "" if read_only else ", INSERT (kind, subject, target, body, digest), UPDATE (body, digest)"
        await self.run(
            f"""REVOKE ALL ON log FROM {{role}}; GRANT USAGE ON SCHEMA {{schema}} TO {{role}};
                GRANT SELECT ON format TO {{role}}; GRANT SELECT{writing} ON log TO {{role}}""",
            role=sql.Identifier(role),
        )

    async def has(self, seq: int, stamp: str) -> bool:
        """False if the log is no longer the one that we read: the server was restored from a backup, or emptied."""
        return not seq or bool(await self.run(f"SELECT 1 FROM log WHERE seq = %s AND {_STAMP} = %s", seq, stamp))

    async def push(self, entries: str) -> int:
        """Takes a JSON list of `Entry`. Returns how many were news."""
        added: int = (await self.run("SELECT push(%s::json)", entries))[0]
        return added

    async def pull(self, after: int) -> Page | None:
        def bodies(*kinds: str) -> str:
            among = ", ".join(f"'{kind}'" for kind in kinds)
            return f"coalesce(string_agg(body, chr(10) ORDER BY seq) FILTER (WHERE kind IN ({among})), '')"

        row: Sequence[Any] = await self.run(
            f"""WITH page AS (SELECT * FROM log WHERE seq > %s ORDER BY seq LIMIT {PAGE})
                SELECT max(seq), (SELECT {_STAMP} FROM page ORDER BY seq DESC LIMIT 1), count(*),
                    {bodies("fact", "purge")}, {bodies("link")}, {bodies("constraint")} FROM page""",
            after,
        )
        return Page(*row) if row[0] else None

    async def listen(self) -> None:
        await self.run("LISTEN {schema}")

    async def news(self) -> None:
        """Return once anyone has pushed. A lost connection returns too: the next query reports it."""
        try:
            async with aclosing(self._connection.notifies(stop_after=1)) as notices:
                async for _ in notices:
                    pass
        except psycopg.OperationalError:
            return
