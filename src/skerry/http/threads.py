"""Handing a request's work to a thread."""

import asyncio
import contextvars
from collections.abc import Awaitable, Callable
from concurrent.futures import Executor
from typing import TypeVar

T = TypeVar("T")


def run_on(threads: Executor, work: Callable[[], T]) -> Awaitable[T]:
    """The work keeps the request's context, so that its log lines have the request's id."""
    return asyncio.get_running_loop().run_in_executor(threads, contextvars.copy_context().run, work)
