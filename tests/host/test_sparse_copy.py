"""Bringing a copy of a sparse file up to date."""

import os

from skerry.host import sparse_copy
from skerry.host.sparse_copy import BLOCK_BYTES, PART_BYTES


def write(path, offset, data):
    with path.open("r+b") as file:
        file.seek(offset)
        file.write(data)


def test_only_changed_blocks_are_sent_and_holes_stay(tmp_path):
    source, copy = tmp_path / "source", tmp_path / "copy"
    for path in (source, copy):
        path.touch()
        os.truncate(path, 2 * PART_BYTES + 10)
    for offset in (0, 5 * BLOCK_BYTES, 9 * BLOCK_BYTES, 2 * PART_BYTES):
        write(source, offset, b"old")
    assert sparse_copy.parts_with_data(source) == [0, 2 * PART_BYTES]

    def update(part):
        known = sparse_copy.digests(copy, part)
        sent = list(sparse_copy.changes(source, part, known))
        assert sparse_copy.apply(copy, sent, known) == sparse_copy.digests(source, part)
        assert sparse_copy.digests(copy, part) == sparse_copy.digests(source, part)
        return len(sent)

    assert (update(0), update(2 * PART_BYTES), update(0)) == (3, 1, 0)
    write(source, 5 * BLOCK_BYTES + 7, b"new")
    for offset in (9 * BLOCK_BYTES, 2 * PART_BYTES):
        write(source, offset, bytes(3))
    assert (update(0), update(2 * PART_BYTES)) == (2, 1)
    assert copy.stat().st_size == source.stat().st_size
    assert copy.stat().st_blocks * 512 < 5 * BLOCK_BYTES
