"""Python's garbage collector, set for a process that runs long."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

_YOUNG_OBJECTS = 20_000  # Python's 700 would collect many times within one long list.


@contextmanager
def lasting() -> Iterator[None]:
    """What the block makes is there to stay, so the collector never looks at it."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.set_threshold(_YOUNG_OBJECTS)
        gc.enable()
