"""The one way hot loops are compiled: cached on disk, so only the first run waits."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar, cast

import numba

Function = TypeVar("Function", bound=Callable[..., Any])


def compiled(function: Function) -> Function:
    """Compile a function with numba when it is first called."""
    kernel = numba.njit(nogil=True, error_model="numpy")(function)
    # numba tries the install, then the user's cache folder. With neither writable, each run waits.
    with suppress(RuntimeError):
        kernel.enable_caching()
    return cast(Function, kernel)
