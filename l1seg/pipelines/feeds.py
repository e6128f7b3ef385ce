"""Parts that every worker needs, sent one at a time to the workers that ask for them."""

import asyncio
import tempfile
import threading
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from queue import Empty, SimpleQueue
from typing import TYPE_CHECKING
from uuid import uuid4

from l1seg.errors import RunError
from l1seg.io.store import Part
from l1seg.pipelines.tasks import SHARED

if TYPE_CHECKING:
    from distributed import Client

_PARTS_AHEAD = 4
_PATIENCE_SECONDS = 600
Message = Part | Exception | None
"""None ends a feed."""


class Feed:
    """An argument of a `Later`. Neither the client nor the scheduler holds more than one part."""

    def __init__(self) -> None:
        self._parts: list[Callable[[], Part]] = []
        self._lock = threading.Lock()  # each worker is served by a thread of its own
        self._spool = tempfile.TemporaryFile()  # noqa: SIM115  # nameless, so no kill leaves it

    def add(self, part: Part) -> None:
        if part.data is None:
            self._parts.append(part.portable)
            return
        start, size, bare = self._spool.seek(0, 2), len(part.data), replace(part, data=None)
        self._spool.write(part.data)

        def read() -> Part:
            with self._lock:
                self._spool.seek(start)
                return replace(bare, data=self._spool.read(size))

        self._parts.append(read)

    def __iter__(self) -> Iterator[Part]:
        return (read() for read in self._parts)

    def close(self) -> None:
        self._spool.close()

    def serve(self, client: "Client", key: str) -> None:
        """Answer each worker's `Inbox`, whenever it joins."""

        def send(worker: str, request: str) -> None:
            with suppress(Exception):  # the worker is gone, and its task will run elsewhere
                for message in self._messages():
                    if not client.run(_receive, request, message, workers=[worker])[worker]:
                        return

        def on_request(event: tuple[float, dict[str, str]]) -> None:
            threading.Thread(target=send, kwargs=event[1], daemon=True).start()

        client.subscribe_topic(key, on_request)

    def _messages(self) -> Iterator[Message]:
        try:
            yield from self
            yield None
        except Exception as error:
            yield error


_WAITING: dict[str, SimpleQueue[Message]] = {}
"""On a worker, what has arrived for each open request."""


class Inbox:
    """What a `Feed` becomes on a worker."""

    def __init__(self, key: str) -> None:
        self._key = key

    def __iter__(self) -> Iterator[Part]:
        from distributed import get_worker

        request = uuid4().hex
        arrived = _WAITING[request] = SimpleQueue()
        get_worker().log_event(self._key, {"worker": get_worker().address, "request": request})
        try:
            while (message := self._next(arrived)) is not None:
                if isinstance(message, Exception):
                    raise message
                yield message
        finally:
            del _WAITING[request]

    def _next(self, arrived: SimpleQueue[Message]) -> Message:
        for _ in range(_PATIENCE_SECONDS):
            if self._key not in SHARED:  # the run has ended
                break
            with suppress(Empty):
                return arrived.get(timeout=1)
        raise RunError("A worker stopped hearing from the client; run the same command again.")


async def _receive(request: str, message: Message) -> bool:
    """Whether more is wanted. Answers only once there is room, which holds the client back."""
    while (arrived := _WAITING.get(request)) and arrived.qsize() >= _PARTS_AHEAD:
        await asyncio.sleep(0.01)
    if arrived:
        arrived.put(message)
    return arrived is not None
