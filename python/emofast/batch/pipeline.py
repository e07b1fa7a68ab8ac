"""Reading, scoring and writing at the same time, in bounded memory."""

import threading
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from queue import SimpleQueue
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

_STOP_SECONDS = 2  # The reader ends sooner than this, unless it waits on a pipe.


def pipelined(
    work: Callable[[Item], Result],
    items: Iterable[Item],
    workers: int,
    weigh: Callable[[Item], int],
) -> Generator[Result]:
    """`work` of each item, in order, while one thread draws the items and others do the work.

    The items under way weigh little more than there are workers; an ordinary one weighs 1.
    """
    capacity = workers + 2
    room, stopped = threading.Semaphore(capacity), threading.Event()
    queue: SimpleQueue[tuple[Future[Result], int] | BaseException | None] = SimpleQueue()
    pool = ThreadPoolExecutor(workers)

    def draw() -> None:
        try:
            for item in items:
                weight = min(weigh(item), capacity)
                queue.put((pool.submit(work, item), weight))
                del item
                for _ in range(weight):
                    room.acquire()
                # A full load is let through before the next item is even read.
                with room:
                    if stopped.is_set():
                        return
            queue.put(None)
        except BaseException as error:
            queue.put(error)

    # A daemon, since it may wait for ever on a pipe.
    reader = threading.Thread(target=draw, daemon=True)
    reader.start()
    try:
        while (entry := queue.get()) is not None:
            if isinstance(entry, BaseException):
                raise entry
            yield entry[0].result()
            room.release(entry[1])
    finally:
        stopped.set()
        room.release(2 * capacity)
        pool.shutdown(cancel_futures=True)
        reader.join(_STOP_SECONDS)
