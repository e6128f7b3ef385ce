"""The errors a user sees. Each message is one line: the cause, then the fix."""


class InputError(ValueError):
    """Bad usage or input. The command exits with 2."""


class RunError(RuntimeError):
    """The input was fine but the run could not finish. The command exits with 1."""
