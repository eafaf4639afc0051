"""Tuning Python's garbage collector, which would walk all imported code again and again."""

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
        gc.enable()


@contextmanager
def whole_command() -> Iterator[None]:
    """Collect seldom, and not at the exit that follows the block, which frees everything."""
    gc.set_threshold(_YOUNG_OBJECTS)
    try:
        yield
    finally:
        gc.freeze()
