"""Read a repository's review comments through the user's `gh`."""

import os
import re
import shutil
import subprocess

import anyio
import msgspec
from msgspec import Struct

from worldmodel.errors import UserError
from worldmodel.text import one_line

PAGE = 100
TIMEOUT_SECONDS = 30
MAX_COMMENT = 2000
# A login service starts the daemon with a bare PATH.
_USUAL_FOLDERS = ("/opt/homebrew/bin", "/usr/local/bin", "~/.local/bin")
_REPOSITORY = re.compile(r"(?:(\w[\w.-]*\.\w+)/)?(\w[\w-]*/(?!\.\.?$)[\w.-]+)", re.ASCII)
# Anyone can comment on a public repository.
_STRANGERS = ("NONE", "FIRST_TIMER", "FIRST_TIME_CONTRIBUTOR", "MANNEQUIN")
_NOT_PROSE = re.compile(r"(?ms)^\s*(```|~~~).*?(^\s*\1|\Z)|<!--.*?(-->|\Z)|^\s*>[^\n]*")
_LABEL = re.compile(r"(?im)^\W*(nit(pick)?|suggestion|minor|blocking|issue|style)\b[^:\n]{0,20}:\W*?(?=[\w`])")


class _User(Struct):
    login: str = ""
    type: str = ""


class Comment(Struct):
    body: str | None = None
    user: _User | None = None
    html_url: str = ""
    author_association: str = ""

    @property
    def is_trusted(self) -> bool:
        return self.user is not None and self.user.type != "Bot" and self.author_association not in _STRANGERS

    @property
    def prose(self) -> str:
        """Without quotations, code blocks and labels such as "nit:"."""
        return _LABEL.sub("", _NOT_PROSE.sub("", (self.body or "")[:MAX_COMMENT].replace("\r\n", "\n"))).strip()

    @property
    def credit(self) -> str:
        return f"{self.html_url} by {self.user.login if self.user else 'a deleted user'}"


def split_repository(written: str) -> tuple[str, str]:
    """The host, and `owner/name`."""
    if not (match := _REPOSITORY.fullmatch(written.strip().removeprefix("https://").rstrip("/").removesuffix(".git"))):
        raise UserError("Name a GitHub repository as owner/name.")
    return (match[1] or "github.com").lower(), match[2]


async def fetch_comments(host: str, repository: str, count: int) -> tuple[list[Comment], str]:
    """The newest comments, and why there are fewer than there might be."""
    folders = os.pathsep.join([os.environ.get("PATH", os.defpath), *map(os.path.expanduser, _USUAL_FOLDERS)])
    if not (gh := shutil.which("gh", path=folders)):
        raise UserError("Reading reviews needs GitHub's `gh`. Install it and run `gh auth login`.")
    comments: list[Comment] = []
    size = min(PAGE, count)
    for number in range(1, -(-count // size) + 1):
        endpoint = f"repos/{repository}/pulls/comments?sort=created&direction=desc&per_page={size}&page={number}"
        try:
            page = await _page([gh, "api", endpoint, "--hostname", host])
        except UserError as error:
            if not comments:
                raise
            return comments, str(error)
        comments += page
        if len(page) < size:
            break
    return comments[:count], ""


async def _page(command: list[str]) -> list[Comment]:
    with anyio.move_on_after(TIMEOUT_SECONDS):
        done = await anyio.run_process(command, stdin=subprocess.DEVNULL, cwd="/", check=False)
        complaint = one_line(done.stderr.decode(errors="replace"), 300)
        if done.returncode == 4 or "HTTP 401" in complaint:
            raise UserError("`gh` is not logged in. Run `gh auth login`.")
        if done.returncode and re.search(r"(?i)rate limit|HTTP 429", complaint):
            raise UserError("GitHub's rate limit was reached. Try again later; `gh api rate_limit` says when.")
        if done.returncode:
            raise UserError(f"Reading review comments failed: {complaint}")
        try:
            return await anyio.to_thread.run_sync(lambda: msgspec.json.decode(done.stdout, type=list[Comment]))
        except msgspec.DecodeError as error:
            raise UserError(f"`gh` did not give a list of review comments: {error}") from error
    raise UserError(f"`gh` gave no answer in {TIMEOUT_SECONDS} s.")
