"""Structured logs on standard error: coloured for a terminal, JSON lines otherwise."""

import logging
import sys
import time

import structlog

REPEAT_GAP_S = 10
# What every start and every rebalance brings, and the client mends by itself.
_ROUTINE = ("because it is rebalancing", "GroupCoordinatorNotAvailableError", "keepalive is not responding")


class ClientChatter(logging.Filter):
    """Lets each of the Kafka clients' messages through once in a while; in an outage they repeat without pause."""

    def __init__(self) -> None:
        self._shown_at: dict[tuple[str, int], float] = {}

    def filter(self, record: logging.LogRecord) -> bool:
        if not record.name.startswith(("aiokafka", "faust", "mode", "stream_app.worker.faust_app")):
            return True
        place, now = (record.pathname, record.lineno), time.monotonic()
        is_repeat = now - self._shown_at.get(place, -REPEAT_GAP_S) < REPEAT_GAP_S
        if is_repeat or any(routine in record.getMessage() for routine in _ROUTINE):
            return False
        self._shown_at[place] = now
        return True


def configure_logs(level: str = "info") -> None:
    """Send Sitcast's logs at `level`, and libraries' warnings, to standard error."""
    shared: list[structlog.typing.Processor] = [
        structlog.stdlib.add_log_level,
        structlog.processors.TimeStamper(fmt="iso"),
        # Plain tracebacks, because local variables can hold secrets.
        structlog.processors.format_exc_info,
    ]
    renderer = (
        structlog.dev.ConsoleRenderer(exception_formatter=structlog.dev.plain_traceback)
        if sys.stderr.isatty()
        else structlog.processors.JSONRenderer()
    )
    structlog.configure(
        processors=[*shared, renderer],
        wrapper_class=structlog.make_filtering_bound_logger(level),
        logger_factory=lambda *_: structlog.PrintLogger(sys.stderr),
    )
    handler = logging.StreamHandler()
    handler.addFilter(ClientChatter())
    handler.setFormatter(structlog.stdlib.ProcessorFormatter(renderer, foreign_pre_chain=shared))
    logging.basicConfig(handlers=[handler], level=logging.WARNING, force=True)
