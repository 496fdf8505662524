import pytest

from worldmodel.config import ClientSettings, Config
from worldmodel.hooks_cli import fallback


def read(config, content):
    config.path.write_bytes(content)
    config.reload()
    return config.get(ClientSettings)


def test_a_file_saved_on_windows_reads_the_same(tmp_path):
    assert read(Config(tmp_path), b"\xef\xbb\xbf[client]\r\nfail_closed = true\r\n").fail_closed


@pytest.mark.parametrize(
    ("fault", "named"),
    [("fail_closd = 1", "fail_closd"), ("wait_seconds = 'long'", "wait_seconds"), ("[gaurd]", "gaurd")],
)
def test_a_faulty_setting_is_named_and_the_others_still_apply(tmp_path, fault, named):
    config = Config(tmp_path)
    assert read(config, f"[client]\nfail_closed = true\n{fault}".encode()) == ClientSettings(fail_closed=True)
    assert [named in problem for problem in config.problems] == [True]


@pytest.mark.parametrize("value", ["0", "-1", "nan", "true", "'long'"])
def test_a_client_ignores_a_faulty_wait_and_still_fails_closed(tmp_path, value):
    (tmp_path / "config.toml").write_text(f"[client]\nfail_closed = true\nwait_seconds = {value}")
    assert fallback.settings(str(tmp_path)) == (fallback.WAIT_SECONDS, True)


def test_a_file_that_stops_parsing_keeps_its_last_good_values(tmp_path):
    config = Config(tmp_path)
    read(config, b"[client]\nfail_closed = true")
    assert read(config, b"[client").fail_closed
    assert "cannot be read" in config.problems[0]
