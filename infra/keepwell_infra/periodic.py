"""A job that repeats in its own thread."""

import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

log = logging.getLogger(__name__)


@contextmanager
def repeating(name: str, seconds: float, job: Callable[[], object]) -> Iterator[None]:
    """Run `job` now and then every `seconds`, until the block ends. A failure is only logged."""
    stopping = threading.Event()

    def loop() -> None:
        while True:
            try:
                job()
            except Exception:
                log.exception("Could not %s; will try again", name)
            if stopping.wait(seconds):
                return

    thread = threading.Thread(target=loop, name=name, daemon=True)
    thread.start()
    try:
        yield
    finally:
        stopping.set()
        thread.join()
