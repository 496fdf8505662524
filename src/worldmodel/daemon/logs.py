"""The daemon's own log: JSON lines in a rotated file, with secrets removed."""

import faulthandler
import logging
import os
from contextlib import suppress
from logging.handlers import RotatingFileHandler
from pathlib import Path

import structlog
from structlog.typing import EventDict

from worldmodel.redaction import redact

LOG = "daemon.log"
CRASH_LOG = "crash.log"
ROTATE_BYTES = 2 * 1024 * 1024
VALUE_LIMIT = 8000


def _clean(_logger: object, _level: str, line: EventDict) -> EventDict:
    return {key: redact(value)[-VALUE_LIMIT:] if isinstance(value, str) else value for key, value in line.items()}


def record_crashes(folder: Path) -> None:
    """A fault in the interpreter or an extension ends the daemon at once, and would otherwise leave no trace."""
    with suppress(OSError):  # It runs on a full or read-only disk too.
        faulthandler.enable(os.open(folder / CRASH_LOG, os.O_WRONLY | os.O_CREAT | os.O_APPEND))


def configure(folder: Path) -> None:
    """Libraries that use `logging` go through the same steps."""
    handler = RotatingFileHandler(folder / LOG, maxBytes=ROTATE_BYTES, backupCount=2, encoding="utf-8", delay=True)
    handler.setFormatter(
        structlog.stdlib.ProcessorFormatter(
            processors=[
                structlog.processors.add_log_level,
                structlog.processors.TimeStamper(fmt="iso"),
                structlog.stdlib.ProcessorFormatter.remove_processors_meta,
                structlog.processors.format_exc_info,
                _clean,
                structlog.processors.JSONRenderer(),
            ]
        )
    )
    logging.basicConfig(handlers=[handler], level=logging.WARNING, force=True)
    logging.getLogger("worldmodel").setLevel(logging.INFO)
    logging.raiseExceptions = False  # A full disk must not fail the call that was being logged.
    structlog.configure(
        processors=[structlog.stdlib.ProcessorFormatter.wrap_for_formatter],
        logger_factory=structlog.stdlib.LoggerFactory(),
        wrapper_class=structlog.stdlib.BoundLogger,
    )
