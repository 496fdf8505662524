"""The process that a client starts when the daemon has missed a hook: `FOLDER RUNTIME TIME < payload`.

It keeps what the daemon would have kept, redacted, as one file in the spool.
"""

import os
import sys
from pathlib import Path

import msgspec

from worldmodel.checkout import find_checkout
from worldmodel.config import Config, PrivacySettings
from worldmodel.guard.canary import CANARY_SESSION
from worldmodel.ipc.messages.learning import Said
from worldmodel.learning.capture import Recorder, deeds_of, late_row
from worldmodel.runtimes.registry import runtime_named
from worldmodel.workers.learning.spool import Spooled, keep


def spool(folder: Path, runtime: str, at: float, payload: bytes) -> None:
    hook = runtime_named(runtime or "claude-code").decode(payload, {})
    if hook is None or hook.session == CANARY_SESSION or not folder.is_dir():
        return
    home, recorder = os.path.realpath(Path.home()), Recorder()
    recorder.contacts = Config(folder).get(PrivacySettings).redact_contacts
    root = find_checkout(hook.cwd, home).root
    captured = recorder.see(hook, deeds_of(hook, home), root)
    if captured:
        rows = msgspec.json.encode([late_row(each, runtime, hook.session, at, at) for each in captured])
        prompt = "".join(body.text for kind, _, body in captured if kind == "prompt" and isinstance(body, Said))
        keep(folder, at, Spooled(root, runtime, hook.session, msgspec.Raw(rows), prompt))


if __name__ == "__main__":
    spool(Path(sys.argv[1]), sys.argv[2], float(sys.argv[3]), sys.stdin.buffer.read())
