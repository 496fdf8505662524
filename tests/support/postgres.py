"""A real PostgreSQL of one's own, on a Unix socket, and the members of a team that meets there."""

import itertools
import os
import shutil
import socket
import sqlite3
import subprocess
import tempfile
from contextlib import closing, suppress
from pathlib import Path

import psycopg

from tests.support.box import git
from worldmodel.errors import UserError
from worldmodel.ids import derived_id
from worldmodel.ipc.messages.guard import ValidateChange
from worldmodel.ipc.messages.memory import ListFacts, RecordFact, Selection
from worldmodel.ipc.messages.team import JoinTeam, LeaveTeam, SyncTeam

PASSWORD = "plum-tuesday-41"


def programs():
    """The folder of PostgreSQL's server programs, which Debian keeps off the PATH."""
    found = shutil.which("initdb") or max(Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None)
    return found and Path(found).resolve().parent


class Postgres:
    def __init__(self, *, durable=False):
        self.folder = Path(tempfile.mkdtemp(prefix="pg", dir="/tmp"))  # A socket's path must be short.
        self._user = "nobody" if os.geteuid() == 0 else None  # PostgreSQL refuses to run as root.
        if self._user:
            shutil.chown(self.folder, self._user)
        self._run("initdb", "-U", "admin", "-E", "UTF8", "--no-locale", "--no-sync")
        (self.folder / "data/pg_hba.conf").write_text("local all admin trust\nlocal all all scram-sha-256\n")
        with (self.folder / "data/postgresql.conf").open("a") as settings:
            settings.write(f"listen_addresses = ''\nunix_socket_directories = '{self.folder}'\nfsync = {durable}\n")
        self.start()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.stop()
        shutil.rmtree(self.folder)

    def _run(self, program, *args):
        argv = [programs() / program, "-D", self.folder / "data", *args]
        subprocess.run(argv, user=self._user, cwd=self.folder, check=True, capture_output=True)

    def start(self):
        self._run("pg_ctl", "start", "-l", self.folder / "log")

    def stop(self):
        """As a crash would."""
        if (self.folder / "data/postmaster.pid").exists():
            self._run("pg_ctl", "stop", "-m", "immediate")

    def serve_tls(self):
        """Also listen on loopback, for TLS alone. Returns the port; the certificate is `data/server.crt`."""
        with socket.create_server(("127.0.0.1", 0)) as probe:
            port = probe.getsockname()[1]
        request = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=localhost"
        argv = [*request.split(), "-keyout", "server.key", "-out", "server.crt"]
        subprocess.run(argv, user=self._user, cwd=self.folder / "data", check=True, capture_output=True)
        with (self.folder / "data/pg_hba.conf").open("a") as rules:
            rules.write("hostssl all all 127.0.0.1/32 scram-sha-256\n")
        with (self.folder / "data/postgresql.conf").open("a") as settings:
            settings.write(f"listen_addresses = '127.0.0.1'\nssl = on\nport = {port}\n")
        self.stop()
        self.start()
        return port

    def url(self, role="admin"):
        return f"postgresql://{role}:{PASSWORD}@/postgres?host={self.folder}"

    def connect(self, remote="", role="admin"):
        options = f"-c search_path=worldmodel_{derived_id(remote)}"
        return psycopg.connect(self.url(role), autocommit=True, options=options)

    def sql(self, statement, values=None, *, remote="", role="admin"):
        with self.connect(remote, role) as connection:
            cursor = connection.execute(statement, values)
            return cursor.fetchall() if cursor.description else None

    def role(self, name):
        self.sql(f"CREATE ROLE {name} LOGIN PASSWORD '{PASSWORD}'")
        return self.url(name)

    def cut_connections(self):
        self.sql("SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE application_name = 'worldmodel'")


_numbers = itertools.count()


def new_remote():
    return f"git.example.com/acme/shop-{next(_numbers)}"


class Member:
    """One person's clone of a remote, in their own box."""

    def __init__(self, box, remote, name):
        self.box, self.remote, self.name, self.root = box, remote, name, box.project()
        git(self.root, "remote", "add", "origin", f"https://{remote}.git")

    def call(self, request, agent=""):
        with self.box.client(self.root, agent) as client:
            return client.call(request)

    def cli(self, *args):
        return self.box.cli(*args, cwd=self.root)

    def join(self, url):
        self.call(JoinTeam(url, self.name))
        return self

    def sync(self):
        return self.call(SyncTeam())

    def check(self, command):
        return self.call(ValidateChange(command))

    def leave(self):
        with suppress(UserError):
            self.call(LeaveTeam())

    def add(self, text, agent="", **fields):
        return self.call(RecordFact(text, **fields), agent).id

    def facts(self):
        """By text, those that hold."""
        return {view.text: view for view in self.call(ListFacts(Selection(limit=200))).facts}

    def stored(self, query):
        with closing(sqlite3.connect(f"file:{self.box.state}/worldmodel.db?mode=ro", uri=True)) as db:
            return db.execute(query, {"project": derived_id(self.remote)}).fetchall()
