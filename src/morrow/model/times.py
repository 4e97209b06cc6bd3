"""Times are stored as UTC text, which sorts in time order."""

from collections.abc import Callable
from datetime import UTC, datetime

from morrow.model.words import counted

Clock = Callable[[], datetime]
_DAY_LENGTH = len("YYYY-MM-DD")


def utc_now() -> datetime:
    return datetime.now(UTC)


def time_text(moment: datetime) -> str:
    return moment.astimezone(UTC).isoformat(timespec="seconds").replace("+00:00", "Z")


def parse_time(text: str) -> datetime | None:
    """An ISO date or time; one without a zone is taken as UTC."""
    try:
        moment = datetime.fromisoformat(text)
    except ValueError:
        return None
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)


def days_since(text: str, now: datetime) -> float | None:
    moment = parse_time(text)
    return None if moment is None else max(0.0, (now - moment).total_seconds() / 86400)


def has_expired(expires: str, now: datetime) -> bool:
    """Whether the day `expires` is over, by the owner's clock."""
    last_day = parse_time(expires) if expires else None
    return last_day is not None and last_day.date() < now.astimezone().date()


def age(text: str, now: datetime) -> str:
    """How long ago, in words."""
    days = days_since(text, now)
    if days is None:
        return "undated"
    for unit, length, least in (("year", 365, 2), ("month", 30, 2), ("day", 1, 1)):
        if days >= length * least:
            return f"{counted(int(days // length), unit)} ago"
    return "today"


def local_day(text: str) -> str:
    """The owner's date at a stored time, as YYYY-MM-DD. A plain date is itself, and anything else is ""."""
    moment = parse_time(text)
    if moment is None:
        return ""
    return (moment.astimezone() if len(text) > _DAY_LENGTH else moment).date().isoformat()


def local_minute(text: str) -> str:
    """A stored time as the owner's clock showed it."""
    moment = parse_time(text)
    return f"{moment.astimezone():%Y-%m-%d %H:%M}" if moment else text


def stored_day(text: str) -> str:
    """The date that a stored time starts with. Unlike `local_day`, it is the same on every machine."""
    return text[:_DAY_LENGTH]
