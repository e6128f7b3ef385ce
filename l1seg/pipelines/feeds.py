"""Parts that every worker needs, sent one at a time to the workers that ask for them."""

import tempfile
import threading
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from queue import SimpleQueue
from typing import TYPE_CHECKING

from l1seg.corpus.store import Part
from l1seg.errors import RunError
from l1seg.pipelines.tasks import SHARED

if TYPE_CHECKING:
    from distributed import Client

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

        def send(worker: str) -> None:
            with suppress(Exception):  # the worker is gone, and its task will run elsewhere
                for message in self._messages():
                    client.run(_receive, key, message, workers=[worker])

        def on_request(event: tuple[float, dict[str, str]]) -> None:
            threading.Thread(target=send, args=[event[1]["asking"]], daemon=True).start()

        client.subscribe_topic(key, on_request)

    def _messages(self) -> Iterator[Message]:
        try:
            yield from self
            yield None
        except Exception as error:
            yield error


class Inbox:
    """What a `Feed` becomes on a worker."""

    def __init__(self, key: str) -> None:
        self._key = key
        self._arrived: SimpleQueue[Message] | None = None

    def __iter__(self) -> Iterator[Part]:
        from distributed import get_worker

        self._arrived = arrived = SimpleQueue[Message]()
        get_worker().log_event(self._key, {"asking": get_worker().address})
        for message in iter(arrived.get, None):
            if isinstance(message, Exception):
                raise message
            yield message

    def put(self, message: Message) -> None:
        if self._arrived:
            self._arrived.put(message)

    def close(self) -> None:
        self.put(RunError("The run has ended."))


def _receive(key: str, message: Message) -> None:
    if key in SHARED:
        SHARED[key].put(message)
