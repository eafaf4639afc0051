"""The release kept a ledger as one JSON file for each share server."""

import json
import os

import msgspec
import pytest

from skerry.share.drivers.ledger.file import DamagedLedger
from skerry.share.drivers.ledger.records import ServerRecord
from skerry.share.drivers.ledger.store import Ledger
from tests.upgrade import stored
from tests.upgrade.test_records import upgrade_and_check


def test_every_record_is_migrated_as_it_is(state_dir):
    stored.unpack(state_dir)
    directories = list(state_dir.glob("shares/*/ledger"))
    assert len(directories) == 3
    for directory in directories:
        files = sorted(directory.glob("*.json"))
        records = [msgspec.json.decode(file.read_bytes(), type=ServerRecord) for file in files]
        assert Ledger(directory).all() == records
        assert list(directory.glob("*.json")) == []
        assert Ledger(directory).all() == records


def test_a_file_that_is_cut_off_is_named_and_rebuilt(state_dir, caplog):
    stored.unpack(state_dir)
    files = sorted(state_dir.glob("shares/*/ledger/*.json"))
    cut = max(files, key=lambda file: file.stat().st_size)
    os.truncate(cut, cut.stat().st_size // 2)
    with pytest.raises(DamagedLedger, match=cut.name):
        Ledger(cut.parent).all()
    upgrade_and_check(state_dir, json.loads(stored.REPORT.read_text()))
    assert f"The ledger {cut} is damaged" in caplog.text
