"""Switching the HTTP front, and its tokens."""

import os
import re

from worldmodel.daemon.context import Context
from worldmodel.daemon.fronts import grants
from worldmodel.daemon.fronts.http import Http
from worldmodel.daemon.table import at_start, operation
from worldmodel.errors import UserError
from worldmodel.ipc.messages.http import (
    ApplyHttpSettings,
    CreateToken,
    Grant,
    HttpState,
    ListTokens,
    NewToken,
    RevokeToken,
    Tokens,
)
from worldmodel.ipc.request import Done
from worldmodel.store import tokens

at_start(Http)


@operation()
async def create_token(context: Context, request: CreateToken) -> NewToken:
    daemon, name = context.daemon, request.name.lower()
    if not re.fullmatch(r"[a-z0-9][a-z0-9._-]{0,39}", name) or name == "user":
        raise UserError('A token\'s name is up to 40 letters, digits, dots and dashes, and is not "user".')
    if request.user and not request.all_projects:
        raise UserError("The user's rights reach every project and can make more tokens. Add --all-projects to agree.")
    folders = [os.path.join(context.cwd, folder) for folder in request.folders] or [context.cwd]
    if missing := [folder for folder in folders if not os.path.isdir(folder)]:
        raise UserError(f"{missing[0]} is not a folder.")
    roots = tuple(daemon.projects.checkout(os.path.realpath(folder)).root for folder in folders)
    token, grant = grants.new_token(), Grant(name, roots, request.all_projects, request.user)
    if not await daemon.store.write(lambda db: tokens.add(db, grants.digest(token), grant)):
        raise UserError(f"There is a token called {name} already. Revoke it, or choose another name.")
    await daemon.service(Http).load_tokens()
    return NewToken(token, grant)


@operation(read_only=True)
async def list_tokens(context: Context, request: ListTokens) -> Tokens:
    return Tokens(list((await context.daemon.store.read(tokens.load)).values()))


@operation()
async def revoke_token(context: Context, request: RevokeToken) -> Done:
    if not await context.daemon.store.write(lambda db: tokens.remove(db, request.name.lower())):
        raise UserError(f"There is no token {request.name[:40]!r}. `worldmodel token list` shows them.")
    await context.daemon.service(Http).load_tokens()
    return Done(f"Revoked {request.name}.")


@operation()
async def apply_http_settings(context: Context, request: ApplyHttpSettings) -> HttpState:
    http = context.daemon.service(Http)
    context.daemon.config.reload()
    await http.apply()
    return HttpState(http.url, len(http.grants))
