"""The errors a user sees. Each message is one line: the cause, then the fix."""

from collections.abc import Sequence
from typing import Any


class InputError(ValueError):
    """Bad usage or input. The command exits with 2."""

    def __init__(self, message: str, outcomes: Sequence[Any] = ()) -> None:
        super().__init__(message)
        self.outcomes = outcomes
        """Each document's own result, if the error is that all of them failed."""


class RunError(RuntimeError):
    """The input was fine but the run could not finish. The command exits with 1."""


class WorkerDied(RunError):
    """One task killed every worker that it was given to."""

    def __str__(self) -> str:
        return (
            "A worker died again and again on one task, probably out of memory; "
            "use fewer or larger workers."
        )


def is_storage_error(error: BaseException) -> bool:
    """Whether remote storage could not be reached, which says nothing about any one file."""
    remote = type(error).__module__.startswith(("botocore", "aiobotocore", "aiohttp"))
    cause = error.__cause__
    return (
        remote
        or isinstance(error, ConnectionError | TimeoutError)
        or (cause is not None and is_storage_error(cause))
    )
