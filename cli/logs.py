"""A process's log, which names no conversation by its id."""

import logging
import os

from temporalio.runtime import (
    LogForwardingConfig,
    LoggingConfig,
    Runtime,
    TelemetryConfig,
)

from turnkeeper.base.errors import SetupError
from turnkeeper.base.references import with_references


class _WithReferences(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return with_references(super().format(record))


def start_logging() -> None:
    level = os.environ.get("TURNKEEPER_LOG_LEVEL", "INFO").upper()
    if level not in logging.getLevelNamesMapping():
        raise SetupError("TURNKEEPER_LOG_LEVEL is not valid: use DEBUG, INFO, WARNING or ERROR.")
    handler = logging.StreamHandler()
    handler.setFormatter(_WithReferences("%(asctime)s %(levelname)s %(name)s: %(message)s"))
    logging.basicConfig(handlers=[handler])
    for package in ("turnkeeper", "activities", "api", "worker", "cli"):
        logging.getLogger(package).setLevel(level)
    # Temporal's core would otherwise write to the terminal itself.
    forwarding = LogForwardingConfig(logging.getLogger("temporalio"))
    config = LoggingConfig(LoggingConfig.default.filter, forwarding)
    Runtime.set_default(
        Runtime(telemetry=TelemetryConfig(logging=config)), error_if_already_set=False
    )
