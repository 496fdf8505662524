"""The daemon's own log: JSON lines in a rotated file, with secrets removed."""

import logging
from logging.handlers import RotatingFileHandler
from pathlib import Path

import structlog
from structlog.typing import EventDict

from worldmodel.redaction import redact

LOG = "daemon.log"
ROTATE_BYTES = 2 * 1024 * 1024
VALUE_LIMIT = 8000


def _clean(_logger: object, _level: str, line: EventDict) -> EventDict:
    return {key: redact(value)[-VALUE_LIMIT:] if isinstance(value, str) else value for key, value in line.items()}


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
