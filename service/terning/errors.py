"""The ways in which work fails: faults that an operator must repair, and refusals of a caller's request."""

CHECK_SETTINGS = "Check TERNING_DATA_DIR and TERNING_DATABASE_URL."


class SetupError(Exception):
    """A setting, key, file or database is not as it must be. The message is one line that says what to do."""


class UnavailableError(Exception):
    """The work cannot be done just now. The message is safe to show to anyone; the cause is for the log."""


def explain(error: BaseException) -> str:
    """The error and its cause's first line, for an operator. A database's later lines may quote rows."""
    cause = str(error.__cause__ or "").partition("\n")[0]
    return f"{error} ({cause})" if cause else str(error)


class DeclinedError(Exception):
    """Raised by a write that must not happen. Its transaction goes on without any part of it."""


class StaleError(DeclinedError):
    """What a write was planned from has changed since. It must be planned again."""


class RefusalError(DeclinedError):
    """A refused request, of which nothing is stored. The message is for the caller, and names the cause.

    `field` is the request's field at fault, and `related` gives the ids of what stands in the way.
    """

    def __init__(self, detail: str, *, field: str | None = None, **related: str) -> None:
        super().__init__(detail)
        self.field = field
        self.related = related
        self.item: int | None = None
        """Which of a batch's rolls is at fault."""


class UnauthenticatedError(RefusalError):
    """There is no token, or it is not a valid one."""


class BadTokenError(UnauthenticatedError):
    def __init__(self) -> None:
        super().__init__("The token is unknown, or has been revoked or replaced.")


class ForbiddenError(RefusalError):
    """The token is valid, but not for this."""


class NotFoundError(RefusalError):
    pass


class NoSuchRoomError(NotFoundError):
    def __init__(self) -> None:
        super().__init__("There is no room with this id.")


class GoneError(RefusalError):
    def __init__(self) -> None:
        super().__init__("The room has been deleted, with its rolls. Only its export can still be fetched.")


class ConflictError(RefusalError):
    """The request is sound, but the state of a room, a roll or a token rules it out."""


class KeyReusedError(RefusalError):
    def __init__(self) -> None:
        super().__init__("This Idempotency-Key was used for another request. Make a new key for each.")


class InvalidError(RefusalError):
    def __init__(self, field: str, detail: str) -> None:
        super().__init__(detail, field=field)


class OverQuotaError(RefusalError):
    def __init__(self, detail: str, retry_after: int) -> None:
        super().__init__(detail)
        self.retry_after = retry_after
