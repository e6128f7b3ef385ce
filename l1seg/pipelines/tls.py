"""Keeps one broken TLS connection from breaking another. Importing it is enough, so it can preload.

With recent OpenSSL, Python leaves a failed call's error in the thread's queue, and the next read
on any other connection fails with it (python/cpython#148594). Dask has them all on one thread.
"""

import ssl
from collections.abc import Callable
from contextlib import suppress
from typing import Any

_SPARE = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)


def _tidily(method: Callable[..., Any]) -> Callable[..., Any]:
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
    read = _tidily(ssl.SSLSocket.read)
    send = _tidily(ssl.SSLSocket.send)
    do_handshake = _tidily(ssl.SSLSocket.do_handshake)


ssl.SSLContext.sslsocket_class = _TidySocket
