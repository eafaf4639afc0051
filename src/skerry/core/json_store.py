"""A key-value store of JSON files, in which a driver keeps its own state across restarts."""

import logging
from functools import lru_cache
from pathlib import Path
from typing import Generic, TypeVar

import msgspec

from skerry.core import files

log = logging.getLogger(__name__)

T = TypeVar("T")


class JsonStore(Generic[T]):
    """Keeps each value as one JSON file. A damaged file is logged, and counts as absent.

    A driver should therefore store here only what it can make again.
    """

    def __init__(self, directory: Path, kind: type[T]) -> None:
        self._directory = directory
        self._decoder = msgspec.json.Decoder(kind)

    def get(self, key: str) -> T | None:
        try:
            return self._decoder.decode(self._path(key).read_bytes())
        except FileNotFoundError:
            return None
        except ValueError as error:
            _warn_once(f"The file {self._path(key)} is damaged, and is passed over: {error}.")
            return None

    def has(self, key: str) -> bool:
        """Whether there is a file for it, whole or damaged."""
        return self._path(key).exists()

    def put(self, key: str, value: T) -> None:
        files.write(self._path(key), msgspec.json.encode(value))

    def discard(self, key: str) -> None:
        files.remove(self._path(key))

    def names(self) -> list[str]:
        """Return the keys, also of the damaged files."""
        return [path.stem for path in files.children(self._directory) if path.suffix == ".json"]

    def items(self) -> list[tuple[str, T]]:
        return [(key, value) for key in self.names() if (value := self.get(key)) is not None]

    def _path(self, key: str) -> Path:
        return self._directory / f"{key}.json"


@lru_cache(maxsize=256)
def _warn_once(line: str) -> None:
    log.warning("%s", line)
