"""Errors whose message is written for the user. Every way in shows it as it is."""

from collections.abc import Iterator
from contextlib import contextmanager


class UserError(Exception):
    """The call cannot be carried out, and the message says why."""

    status = 400  # over HTTP


class InvalidInput(UserError):
    """The input is malformed or past a limit."""

    status = 422


class NotFound(UserError):
    """It does not exist, or the caller may not know that it does."""

    status = 404


class Forbidden(UserError):
    """The caller's role does not allow it."""

    status = 403


class Conflict(UserError):
    """The input is well formed, but the store's present state rules it out."""

    status = 409


class ModelUnavailable(UserError):
    """A model could not be downloaded, loaded or run."""

    status = 503


class RateLimited(UserError):
    status = 429

    def __init__(self, message: str, retry_after: int) -> None:
        super().__init__(message)
        self.retry_after = retry_after


@contextmanager
def naming_file(verb: str, path: object) -> Iterator[None]:
    """Turns a failure to read or write the file into an error for its user."""
    try:
        yield
    except OSError as error:
        raise InvalidInput(f"Cannot {verb} {path}: {error.strerror}.") from error
