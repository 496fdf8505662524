"""Reaching the server: over TCP and TLS, with the settings of the shell that joined."""

import shutil

import pytest
from psycopg.conninfo import conninfo_to_dict

from tests.support.box import eventually
from tests.support.postgres import PASSWORD, Member, Postgres, new_remote
from worldmodel.store.team_server import connection_string


@pytest.mark.parametrize(
    ("url", "variables", "mode"),
    [
        ("postgresql://db.example/x", {}, "require"),
        ("postgresql://localhost,db.example/x", {}, "require"),
        ("postgresql:///x", {"PGHOST": "db.example"}, "require"),
        ("postgresql://db.example/x", {"PGSSLMODE": "verify-ca"}, "verify-ca"),
        ("postgresql://db.example/x?sslmode=disable", {"PGSSLMODE": "require"}, "disable"),
        ("postgresql://db.example/x?sslrootcert=system", {}, "verify-full"),
        ("postgresql://127.0.0.1/x", {}, "prefer"),
        ("postgresql:///x?host=/run/postgresql", {}, "prefer"),
    ],
)
def test_another_machine_is_never_reached_in_the_clear_unless_that_is_asked_for(url, variables, mode):
    assert conninfo_to_dict(connection_string(url, variables, "/"))["sslmode"] == mode


def test_a_team_meets_over_tls(server, machines, own_box):
    own_box.env |= {"PGSSLMODE": "disable", "PGOPTIONS": "-c nonsense=1"}  # As an agent might start the daemon.
    own_box.cli("daemon", "start")
    del own_box.env["PGOPTIONS"]
    remote = new_remote()
    ada, bo = Member(own_box, remote, "Ada"), Member(machines[0], remote, "Bo")
    with Postgres() as secure:
        secure.sql(f"ALTER ROLE admin PASSWORD '{PASSWORD}'")
        port = secure.serve_tls()
        shutil.copy(secure.folder / "data/server.crt", ada.root / "ca.crt")
        own_box.env |= {"PGSSLMODE": "verify-full", "PGSSLROOTCERT": "ca.crt", "PGPASSWORD": PASSWORD}
        refused = own_box.run("team", "join", f"postgresql://admin@127.0.0.1:{port}/postgres", cwd=ada.root)
        assert "does not match host name" in refused.stderr
        ada.cli("team", "join", f"postgresql://admin@localhost:{port}/postgres")
        bo.join(f"postgresql://admin:{PASSWORD}@127.0.0.1:{port}/postgres")
        ada.add("Staging is in Dublin.")
        assert eventually(bo.facts).keys() == {"Staging is in Dublin."}
        bo.leave()
