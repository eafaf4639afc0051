"""Bringing a copy of a large sparse file up to date, part by part. Only what differs is sent.

A part is read in blocks. A block that is a hole or all zeros has no digest.
"""

import errno
import hashlib
import os
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

BLOCK_BYTES, PART_BYTES = 1 << 20, 1 << 30

Digests = Mapping[int, bytes]  # By the offset of each block.

_ZEROS = bytes(BLOCK_BYTES)
_OFFSET_BYTES, _DIGEST_BYTES = 8, hashlib.sha256().digest_size


def parts_with_data(path: Path) -> list[int]:
    """Return the offset of each part that is not all holes."""
    return list(_offsets_with_data(path, 0, path.stat().st_size, PART_BYTES))


def digests(path: Path, part: int) -> dict[int, bytes]:
    return {offset: hashlib.sha256(block).digest() for offset, block in _blocks(path, part)}


def changes(path: Path, part: int, known: Digests) -> Iterator[bytes]:
    """Yield each block that differs from a copy's, after its offset and its digest.

    For one that has become zeros, that is the offset alone.
    """
    vanished = set(known)
    for offset, block in _blocks(path, part):
        vanished.discard(offset)
        if (digest := hashlib.sha256(block).digest()) != known.get(offset):
            yield offset.to_bytes(_OFFSET_BYTES) + digest + block
    yield from (offset.to_bytes(_OFFSET_BYTES) for offset in vanished)


def apply(copy: Path, changed: Iterable[bytes], known: Digests) -> dict[int, bytes]:
    """Write what `changes` gave, flush it to the disk, and return the part's new digests."""
    result, size = dict(known), copy.stat().st_size
    with copy.open("r+b") as file:
        for change in changed:
            file.seek(offset := int.from_bytes(change[:_OFFSET_BYTES]))
            if rest := memoryview(change)[_OFFSET_BYTES:]:
                result[offset] = bytes(rest[:_DIGEST_BYTES])
                file.write(rest[_DIGEST_BYTES:])
            else:
                del result[offset]
                file.write(_ZEROS[: size - offset])
        file.flush()
        os.fsync(file.fileno())
    return result


def _blocks(path: Path, part: int) -> Iterator[tuple[int, bytes]]:
    with path.open("rb") as file:
        for offset in _offsets_with_data(path, part, part + PART_BYTES, BLOCK_BYTES):
            file.seek(offset)
            if not _ZEROS.startswith(block := file.read(BLOCK_BYTES)):
                yield offset, block


def _offsets_with_data(path: Path, start: int, end: int, unit: int) -> Iterator[int]:
    with path.open("rb", buffering=0) as file:
        while start < end:
            try:
                start = file.seek(start, os.SEEK_DATA) // unit * unit
            except OSError as error:
                if error.errno != errno.ENXIO:  # Or the rest is a hole.
                    raise
                return
            if start < end:
                yield start
            start += unit
