"""Other tools' ways of writing a time, brought to one."""

from datetime import UTC, datetime


def utc(time: object) -> str:
    """ISO text, or seconds or milliseconds since 1970, as UTC; "" for anything else."""
    try:
        if isinstance(time, str):
            moment = datetime.fromisoformat(time)
        elif isinstance(time, int | float) and time > 0:
            moment = datetime.fromtimestamp(time / 1000 if time > 1e11 else time, UTC)
        else:
            return ""
        return (moment.astimezone(UTC) if moment.tzinfo else moment).isoformat()[:19] + "Z"
    except (ValueError, OverflowError, OSError):
        return ""
