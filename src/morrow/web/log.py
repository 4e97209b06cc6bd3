"""The server's log: one JSON object a line. Callers pass ids, counts and fixed words, never a request's text."""

import json
import logging

from morrow.model.times import time_text, utc_now

_LOGGER = logging.getLogger("morrow.server")


def log(event: str, **fields: object) -> None:
    _LOGGER.info(event, extra={"fields": fields})


class _JsonLines(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        line: dict[str, object] = {"time": time_text(utc_now())}
        if record.name == _LOGGER.name:
            return json.dumps(line | {"event": record.msg} | vars(record)["fields"])
        # A library's message may quote a request, so only where it came from is kept.
        line |= {"event": record.levelname.lower(), "source": f"{record.name}:{record.lineno}"}
        failure = record.exc_info and record.exc_info[0]
        return json.dumps(line | ({"error": failure.__name__} if failure else {}))


def start_logging(*, requests: bool) -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(_JsonLines())
    logging.basicConfig(handlers=[handler], level=logging.WARNING, force=True)
    _LOGGER.setLevel(logging.INFO if requests else logging.WARNING)
