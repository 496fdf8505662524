"""Running a trusted checkout's linters on a proposed change. No hook ever does this."""

import os

import anyio
from anyio.to_thread import run_sync
from msgspec import DecodeError

from worldmodel.checkout import ancestors
from worldmodel.daemon.context import Context
from worldmodel.daemon.table import operation
from worldmodel.files import is_within
from worldmodel.guard.linters import LINTERS, Configs, Linter, all_configs, configs_in, program_of
from worldmodel.ipc.messages.review import TrustCheckout
from worldmodel.ipc.request import Done
from worldmodel.store import trust
from worldmodel.text import one_line

TIMEOUT_SECONDS = 30
MAX_FINDINGS = 20


@operation()
async def trust_checkout(context: Context, request: TrustCheckout) -> Done:
    root, store = context.checkout.root, context.daemon.store
    if request.revoke:
        await store.write(lambda db: trust.revoke(db, root))
        return Done(f"The linters of {root} will not be run.")
    configs = await run_sync(all_configs, root)
    await store.write(lambda db: trust.grant(db, root, context.project.id, configs))
    files = sorted({key.partition(":")[2] for key in configs})
    shown = one_line(", ".join(files), 400) if files else "no linter is configured yet"
    return Done(f"Trusted {root}, until its linters' configuration changes ({shown}).")


async def lint(context: Context, path: str, content: str | None) -> list[str]:
    """What the project's linters say about this text at this path, or why they were not run."""
    root, path = context.checkout.root, os.path.realpath(path)
    if content is None or not is_within(path, root):
        return []
    folders = [folder for folder in ancestors(os.path.dirname(path)) if is_within(folder, root)]
    configs = await run_sync(configs_in, folders, root)
    fitting = [linter for linter in LINTERS if path.endswith(linter.suffixes)]
    # With no configuration, ruff's defaults find real faults. Those of the others are noise, or an error.
    configured = [linter for linter in fitting if _config_folder(linter, configs) is not None]
    trusted = await context.daemon.store.read(lambda db: trust.configs_of(db, root, context.project.id))
    if trusted is None:
        return ["Linters were not run. The user can allow them with `worldmodel trust`."] if configured else []
    if configs != {key: digest for key, digest in trusted.items() if _folder(key, root) in folders}:
        await context.daemon.store.write(lambda db: trust.revoke(db, root))
        return ["Linters were not run, as their configuration has changed. The user can run `worldmodel trust` again."]
    findings = []
    for linter in configured or [linter for linter in fitting if linter.name == "ruff"]:
        if program := program_of(linter, folders):
            cwd = os.path.join(root, _config_folder(linter, configs) or "")
            findings += [f"{linter.name}: {line}" for line in await _run(linter, program, cwd, path, content)]
        elif configured:
            findings.append(f"{linter.name}: it is configured but not installed")
    return [one_line(finding, 300) for finding in findings[:MAX_FINDINGS]]


def _folder(key: str, root: str) -> str:
    return os.path.dirname(os.path.join(root, key.partition(":")[2]))


def _config_folder(linter: Linter, configs: Configs) -> str | None:
    """That of the nearest configuration, from the root."""
    return next((_folder(key, "") for key in configs if key.startswith(f"{linter.name}:")), None)


async def _run(linter: Linter, program: str, cwd: str, path: str, content: str) -> list[str]:
    command = [program, *linter.arguments, path]
    environment = {**os.environ, "PYTHONDONTWRITEBYTECODE": "1"}
    try:
        with anyio.fail_after(TIMEOUT_SECONDS):
            text = content.encode(errors="replace") or b"\n"
            done = await anyio.run_process(command, input=text, cwd=cwd, env=environment, check=False)
    except TimeoutError:
        return [f"it took over {TIMEOUT_SECONDS} s"]
    except (OSError, anyio.BrokenResourceError) as error:
        return [f"it could not be run: {error}"]
    try:
        return linter.findings(done.stdout)
    except DecodeError:
        return [f"it failed: {(done.stderr or done.stdout).decode(errors='replace')}"]
