"""The ids of rolls, rooms and grants."""

import re
import secrets

_ID = re.compile(r"[A-Za-z0-9_-]{1,22}")


def new_id() -> str:
    """22 characters that hold at least 128 random bits.

    Both ends are letters or digits: a first hyphen reads as a flag, and Markdown cuts a last `_` off a link.
    """
    while True:
        candidate = secrets.token_urlsafe(17)[:22]
        if candidate[0].isalnum() and candidate[-1].isalnum():
            return candidate


def could_be_id(text: str) -> bool:
    """Whether the text is safe to look up. A database raises on some, such as NUL, even in a WHERE."""
    return _ID.fullmatch(text) is not None
