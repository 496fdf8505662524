"""Reading a runtime's own record of a session as the hooks that it would have sent."""

from worldmodel.runtimes.transcripts import claude_code, codex
from worldmodel.runtimes.transcripts.base import Reader

READERS: dict[str, Reader] = {"claude-code": claude_code.read, "codex": codex.read}
