from tests.support.importing import write_tables
from worldmodel.ipc.messages.memory import ForgetFact, QueryFact


def test_importing_only_reads_and_can_be_repeated(box):
    project = box.project()
    store = project / ".memctrl/memories.db"
    rows = [
        {"id": "a", "content": "The queue is RabbitMQ, password=hunter2hunter2"},
        {"id": "b", "content": "Staging is in Dublin"},
        {"id": "c", "content": "Pin the CI image", "lifecycle_state": "candidate"},
    ]
    write_tables(store, memories=rows)
    before = store.read_bytes()

    def imported(*flags):
        report = box.json("import", "--from", "memctrl", *flags, cwd=project)
        return report["added"], report["changed"], report["known"]

    with box.client(project) as client:
        assert "Would import 3 facts" in box.cli("import", "--from", "memctrl", "--dry-run", cwd=project)
        assert imported() == (3, 0, 0)
        assert (list(store.parent.iterdir()), store.read_bytes()) == ([store], before)
        assert "hunter2" not in client.call(QueryFact("queue")).facts[0].text
        client.call(ForgetFact(client.call(QueryFact("staging")).facts[0].id))
        write_tables(store, memories=[*rows[:2], rows[2] | {"lifecycle_state": "accepted"}])
        assert imported() == (0, 1, 2)
        found = [fact.text for fact in client.call(QueryFact("staging Dublin CI image")).facts]
    assert "Pin the CI image" in found
    assert "Staging is in Dublin" not in found
