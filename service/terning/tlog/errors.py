"""The errors that end a check of evidence, and helpers for their messages."""

import reprlib

_BRIEF = reprlib.Repr()
_BRIEF.maxstring = 210
_BRIEF.maxlist = 12
_BRIEF.maxlevel = 2

OTHER_ENCODING = "saving a file in another encoding than UTF-8 does that, so download it again"


class AuditError(ValueError):
    """Something signed, hashed or proved does not hold. The message is written for people."""


class NotEvidenceError(AuditError):
    """The file is no evidence, or cannot be read as text. Nothing was checked, so nobody is accused."""


class naming:
    """Say where a failure inside the block was found. A class, since every record passes through several."""

    def __init__(self, place: str) -> None:
        self._place = place

    def __enter__(self) -> None:
        pass

    def __exit__(self, _type: object, error: BaseException | None, _traceback: object) -> None:
        if isinstance(error, AuditError):
            raise type(error)(f"{self._place}: {error}") from None


def quote(value: object) -> str:
    """A value from a file, made short and safe to print: it can hold no terminal codes or line breaks."""
    if value is None or isinstance(value, bool):
        return {None: "null", True: "true", False: "false"}[value]
    return _BRIEF.repr(value)
