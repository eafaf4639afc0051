"""Tuning Python's garbage collector for a process that runs for long."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

_YOUNG_OBJECTS = 20_000  # Python's 700 would collect many times within one long list.


@contextmanager
def long_lived() -> Iterator[None]:
    """Exempt the objects that the block makes from collection, since they live for ever."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.set_threshold(_YOUNG_OBJECTS)
        gc.enable()
