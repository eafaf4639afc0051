"""A driver's own memory, which outlives the process and knows nothing of the database."""

from pathlib import Path
from typing import Generic, TypeVar

import msgspec

from skerry.core import files

T = TypeVar("T")


class Shelf(Generic[T]):
    """Values kept as one JSON file each."""

    def __init__(self, directory: Path, kind: type[T]) -> None:
        self._directory = directory
        self._decoder = msgspec.json.Decoder(kind)

    def get(self, key: str) -> T | None:
        try:
            return self._decoder.decode(self._path(key).read_bytes())
        except FileNotFoundError:
            return None

    def put(self, key: str, value: T) -> None:
        files.write(self._path(key), msgspec.json.encode(value))

    def discard(self, key: str) -> None:
        files.remove(self._path(key))

    def items(self) -> list[tuple[str, T]]:
        keys = [path.stem for path in files.children(self._directory) if path.suffix == ".json"]
        return [(key, value) for key in keys if (value := self.get(key)) is not None]

    def _path(self, key: str) -> Path:
        return self._directory / f"{key}.json"
