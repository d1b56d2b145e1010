"""The errors that Tapewright raises on purpose."""

import difflib
import errno
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import ClassVar


class TapewrightError(Exception):
    """A stable `code`, a sentence that names the object and the cause, and what would work next."""

    kind: ClassVar[str]
    exit_status: ClassVar[int]

    def __init__(self, code: str, message: str, hint: str = "") -> None:
        super().__init__(code, message, hint)
        self.code, self.message, self.hint = code, message, hint

    def __str__(self) -> str:
        return f"{self.message} {self.hint}".strip()

    def as_dict(self) -> dict[str, str]:
        return {"kind": self.kind, "code": self.code, "message": self.message, "hint": self.hint}


class Refused(TapewrightError):
    """Bad input, or an action that is invalid in this state. No state changed."""

    kind, exit_status = "refused", 2

    def __init__(
        self, code: str, message: str, hint: str = "", likely_arguments: Mapping[str, object] = {}
    ) -> None:
        """`likely_arguments` are what the call probably needs added or changed."""
        super().__init__(code, message, hint)
        self.likely_arguments = likely_arguments


class NotMet(TapewrightError):
    """The engines ran, and the design misses a goal."""

    kind, exit_status = "not_met", 3


class Fault(TapewrightError):
    """An engine crashed, the machine let us down, or we have a bug."""

    kind, exit_status = "fault", 1


def nearest(name: str, known: Iterable[str], count: int = 5) -> str:
    """A hint that offers the known names most like `name`, or the first few if none is close."""
    names = list(known)
    by_lower = {candidate.lower(): candidate for candidate in names}
    if close := difflib.get_close_matches(name.lower(), by_lower, count, cutoff=0.5):
        return f"Did you mean {', '.join(by_lower[match] for match in close)}?"
    if not names:
        return "There are none."
    more = f" and {len(names) - count} more" if len(names) > count else ""
    return f"There are: {', '.join(names[:count])}{more}."


def disk_full(where: object) -> Fault:
    return Fault(
        "disk_full",
        f"The disk that holds {where} is full.",
        "Free some space and run again: finished work is kept.",
    )


@contextmanager
def explaining_os_errors(where: object) -> Iterator[None]:
    """Turn a failure to read or write under `where` into an error that names the cause."""
    try:
        yield
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EDQUOT):
            raise disk_full(where) from error
        raise Refused("file_error", f"{error.filename or where}: {error.strerror}.") from error


def require_size(file: Path, what: str, most_mib: int) -> None:
    if file.is_file() and file.stat().st_size > most_mib << 20:
        raise Refused("too_large", f"The {what} {file} is larger than {most_mib:,} MiB.")
