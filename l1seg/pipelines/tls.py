"""Keeps one broken TLS connection from breaking another.

With recent OpenSSL, Python leaves a failed call's error in the thread's queue, and the next read
on any other connection fails with it (python/cpython#148594). Dask has them all on one thread.
Connections that l1seg opens use `TidySecurity`. Other clusters name this module as a preload.
"""

import ssl
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from distributed import Security

_SPARE = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)


def _emptying_the_queue(method: Callable[..., Any]) -> Callable[..., Any]:
    def call(*arguments: Any, **options: Any) -> Any:
        try:
            return method(*arguments, **options)
        except OSError as error:
            if not isinstance(error, ssl.SSLError):  # Python empties the queue for those
                with suppress(ssl.SSLError):
                    _SPARE.set_ciphers("none at all")  # a failure that empties it
            raise

    return call


class _TidySocket(ssl.SSLSocket):
    read = _emptying_the_queue(ssl.SSLSocket.read)
    send = _emptying_the_queue(ssl.SSLSocket.send)
    do_handshake = _emptying_the_queue(ssl.SSLSocket.do_handshake)


def _with_tidy_sockets(arguments: dict[str, Any]) -> dict[str, Any]:
    if arguments["ssl_context"]:
        arguments["ssl_context"].sslsocket_class = _TidySocket
    return arguments


class TidySecurity(Security):
    """Dask's TLS settings, with the workaround on its own connections and no others."""

    def get_connection_args(self, role: str) -> dict[str, Any]:
        return _with_tidy_sockets(super().get_connection_args(role))

    def get_listen_args(self, role: str) -> dict[str, Any]:
        return _with_tidy_sockets(super().get_listen_args(role))


def dask_setup(server: object) -> None:
    """Apply the workaround to the scheduler's or worker's process that preloads this module."""
    ssl.SSLContext.sslsocket_class = _TidySocket


def dask_teardown(server: object) -> None:
    """Undo it, since a scheduler may have been started inside the user's own program."""
    ssl.SSLContext.sslsocket_class = ssl.SSLSocket
