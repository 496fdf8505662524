"""Serve MCP and the operations over HTTP, for callers that cannot reach the socket.

It is off until you switch it on, and stays as you leave it. Every caller needs a token: see `worldmodel token`.
"""

from argparse import ArgumentParser, Namespace
from pathlib import Path

import tomlkit
from tomlkit.exceptions import TOMLKitError

from worldmodel.cli.output import add_json, say, show
from worldmodel.errors import UserError
from worldmodel.files import replace_file
from worldmodel.hooks_cli import launch, wire
from worldmodel.ipc.client import Client
from worldmodel.ipc.messages.http import ApplyHttpSettings, HttpState

GROUP = "Sharing"


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument("action", nargs="?", choices=("status", "on", "off"), default="status")
    parser.add_argument("--host", help="the address to listen on (at first 127.0.0.1)")
    parser.add_argument("--port", type=int, help="at first 7683")
    parser.add_argument("--allow-host", action="append", metavar="NAME", help="a name that callers reach it by")
    add_json(parser)


def run(args: Namespace) -> None:
    if not 0 <= (args.port or 0) <= 65535:
        raise UserError("A port is a number from 0 to 65535.")
    path = Path(wire.state_folder(), launch.CONFIG)
    with Client() as client:
        if args.action == "status":
            return show(args, client.call(ApplyHttpSettings()), _render)
        given = {"enabled": args.action == "on", "host": args.host, "port": args.port, "hosts": args.allow_host}
        before = path.read_bytes() if path.exists() else b""
        replace_file(path, _with_settings(before, {name: value for name, value in given.items() if value is not None}))
        try:
            show(args, client.call(ApplyHttpSettings()), _render)
        except UserError:
            replace_file(path, before)
            client.call(ApplyHttpSettings())
            raise
    return None


def _with_settings(config: bytes, settings: dict[str, object]) -> bytes:
    try:
        document = tomlkit.parse(config.decode("utf-8-sig"))
    except TOMLKitError as error:
        raise UserError(f"{launch.CONFIG} cannot be read: {error}") from error
    document.setdefault("http", tomlkit.table()).update(settings)
    return tomlkit.dumps(document).encode()


def _render(state: HttpState) -> None:
    if not state.url:
        return say("HTTP is off. `worldmodel http on` starts it.")
    say(f"MCP is at {state.url}/mcp, and the operations are at {state.url}/api/NAME.")
    return None if state.tokens else say("Nobody can call yet. `worldmodel token create NAME` makes a token.")
