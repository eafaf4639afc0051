"""Lets the clouds of one process share their compiled SQL, which is a sixth of a short test."""

from sqlalchemy.util import LRUCache

from skerry.core import database


class _SharedCache(LRUCache):
    """SQLAlchemy's key begins with an engine's own dialect. SQLite's are all set up alike."""

    def get(self, key, default=None):
        return super().get(_shared(key), default)

    def __setitem__(self, key, value):
        super().__setitem__(_shared(key), value)


def _shared(key):
    return key[1:] if key[0].name == "sqlite" else key


def share():
    database._ENGINE_OPTIONS["execution_options"] = {"compiled_cache": _SharedCache(3000)}
