"""Looking after whole projects, and the whole database."""

from msgspec import Struct

from worldmodel.ipc.messages.daemon import Project
from worldmodel.ipc.request import Done, Request


class BackUp(Request[Done], frozen=True):
    """Copy the whole database to a new file, by default in the state folder's `backups`."""

    path: str = ""


class ProjectView(Struct, frozen=True):
    project: Project
    facts: int
    current: bool


class ProjectViews(Struct, frozen=True):
    projects: list[ProjectView]


class ListProjects(Request[ProjectViews], frozen=True):
    """The projects that have been seen."""


class MergeProject(Request[Done], frozen=True):
    """Move all of another project, named by id, name or folder, into this one."""

    project: str


class IgnoreProject(Request[Done], frozen=True):
    """Stop or resume all checking and remembering in a project; by default this one."""

    project: str = ""
    ignored: bool = True


class ResetProject(Request[Done], frozen=True):
    """Erase all that is stored about a project; by default this one."""

    project: str = ""
