"""One stream of structured logs on standard error, for our own events and those of libraries."""

import logging
import sys

import structlog
from structlog.typing import Processor


def logger(name: str) -> structlog.stdlib.BoundLogger:
    """A logger that says nothing until `log_to_stderr` is called, so that a command's output stays clean."""
    standard = logging.getLogger(name)
    standard.addHandler(logging.NullHandler())
    bound: structlog.stdlib.BoundLogger = structlog.wrap_logger(
        standard,
        processors=[structlog.stdlib.filter_by_level, structlog.stdlib.ProcessorFormatter.wrap_for_formatter],
        wrapper_class=structlog.stdlib.BoundLogger,
    )
    return bound


def log_to_stderr() -> None:
    """Write one JSON object a line."""
    processors: list[Processor] = [
        structlog.stdlib.ProcessorFormatter.remove_processors_meta,
        structlog.contextvars.merge_contextvars,
        structlog.stdlib.add_log_level,
        structlog.processors.TimeStamper(fmt="iso"),
        # A plain traceback: the structured kind would print local variables, which hold documents and keys.
        structlog.processors.format_exc_info,
        structlog.processors.JSONRenderer(),
    ]
    handler = logging.StreamHandler(sys.stderr)
    handler.setFormatter(structlog.stdlib.ProcessorFormatter(processors=processors))
    logging.basicConfig(handlers=[handler], level=logging.WARNING, force=True)
    for ours in ("workers", "service"):
        logging.getLogger(ours).setLevel(logging.INFO)
