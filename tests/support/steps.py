"""Catching an operation at one of its steps."""

import threading
from contextlib import contextmanager

from skerry.core.errors import DriverError


@contextmanager
def _wrapping(cloud, operation, step, run):
    plainly = cloud.wrap_step

    def wrap(name, at, work):
        return run(work) if (name, at) == (operation.name, step) else plainly(name, at, work)

    cloud.wrap_step = wrap
    try:
        yield
    finally:
        cloud.wrap_step = plainly


@contextmanager
def held_before(cloud, operation, step):
    """Keep an operation from taking a step. Yield a function that returns once it is there."""
    reached, freed = threading.Event(), threading.Event()

    def hold(work):
        reached.set()
        assert freed.wait(180)
        return work()

    def arrival():
        assert reached.wait(180)

    with _wrapping(cloud, operation, step, hold):
        try:
            yield arrival
        finally:
            freed.set()


def failing(cloud, operation, step):
    def fail(work):
        raise DriverError("The test failed this step.")

    return _wrapping(cloud, operation, step, fail)


@contextmanager
def held_after_call(monkeypatch, driver, method):
    """Keep a step from going on once it has made a driver's call. Yield as `held_before` does."""
    reached, freed, call = threading.Event(), threading.Event(), getattr(driver, method)

    def hold(*arguments, **more):
        result = call(*arguments, **more)
        reached.set()
        assert freed.wait(180)
        return result

    def arrival():
        assert reached.wait(180)

    monkeypatch.setattr(driver, method, hold)
    try:
        yield arrival
    finally:
        freed.set()
