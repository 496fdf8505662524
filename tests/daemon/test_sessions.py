from worldmodel.daemon.sessions import ENDED_LIMIT, LIMIT, Sessions


def test_sessions_that_ended_make_way_before_one_that_is_only_quiet():
    sessions = Sessions()
    quiet = sessions.get("codex", "quiet")
    ended = []
    for number in range(2 * LIMIT):
        ended.append(sessions.get("codex", str(number)))
        ended[-1].ended = True
    assert sessions.get("codex", "quiet") is quiet
    assert sessions.get("codex", ended[-ENDED_LIMIT].id) is ended[-ENDED_LIMIT]
    assert sessions.get("codex", ended[-2 * ENDED_LIMIT].id) is not ended[-2 * ENDED_LIMIT]
