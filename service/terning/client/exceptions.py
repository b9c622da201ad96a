"""What the client raises: the server refused or was unreachable, or its response did not hold."""

from collections.abc import Callable, Mapping
from typing import Any, Literal, Self

from terning.client.models import Result
from terning.dice import NotationError, Reading
from terning.words import ENGLISH, LANGUAGES, language_code


class TerningError(Exception):
    resume: Callable[[], Any] | None = None
    """Goes on with the same idempotency key and seed, after an outage or a forgotten contradiction."""


class ApiError(TerningError):
    """A refusal, with the API's `problem`. The status is 0 when no usable response came."""

    def __init__(
        self, message: str, status: int = 0, problem: Mapping[str, Any] | None = None, retry_after: int = 0
    ) -> None:
        super().__init__(message)
        self.status = status
        self.problem = problem or {}
        self.retry_after = retry_after

    @property
    def readings(self) -> tuple[Reading, ...]:
        """What a refused notation may have meant, as a `NotationError` has it."""
        return tuple(
            Reading(reading["notation"], reading.get("rounds"))
            for error in self.problem.get("errors", ())
            for reading in error.get("readings", ())
        )

    @property
    def passing(self) -> bool:
        """Whether the same request may yet succeed. It may also have succeeded already."""
        return self.status in (0, 408, 429) or self.status >= 500


class TranslatedNotationError(NotationError):
    """A refusal by the client itself, in the language that the server would word it in."""

    language = ENGLISH.code

    @classmethod
    def of(cls, error: NotationError, language: str) -> Self:
        translated = cls(error.code, error.position, error.rewrite, error.params, error.readings)
        translated.language = language_code(language)
        return translated

    @property
    def detail(self) -> str:
        return self.describe(LANGUAGES.get(self.language, ENGLISH))


class CheckError(TerningError):
    """The server's response is not signed, not what was asked for, or not what the seeds give."""

    roll: Any = None
    """The response at fault, to keep as evidence. None of it can be trusted."""


class LaterFormatError(CheckError):
    """The response is properly signed, in a format that takes a newer client to check."""


class VoidError(CheckError):
    """The roll was voided, and `roll` is the checked proof of that. A server with every seed saw the dice."""

    results: list[Result] | None = None
    """The dice that were thrown away, or None if some party's seed is not known."""


class ContradictionError(CheckError):
    """The server has a new key, or a room's history goes against a receipt that it signed earlier."""

    def __init__(
        self, message: str, code: Literal["key", "history"] = "key", room: str = "", remembered: str = ""
    ) -> None:
        super().__init__(message)
        self.code = code
        self.room = room
        self.remembered = remembered
        """The earlier key or receipt."""
