"""A ledger that is damaged, and one that two processes use."""

import os
import sqlite3
import sys
import uuid
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import msgspec
import pytest

from skerry.cli import loading
from skerry.cli.client import Refused
from skerry.core.errors import DriverError
from skerry.host import programs
from skerry.node import audit, repair
from skerry.node.credentials import MEMBER_CLOUD
from skerry.share.drivers.ledger.store import Ledger
from skerry.share.drivers.protocol import Server, Share
from tests.share import factories as make
from tests.share.factories import SHARES
from tests.support.clients import User
from tests.support.machine import sweep
from tests.volume.factories import make_volume


def overwrite(file, start, data):
    with file.open("r+b") as opened:
        opened.seek(start)
        opened.write(data)


DAMAGES = {
    "empty": lambda file: os.truncate(file, 0),
    "without its last page": lambda file: os.truncate(file, file.stat().st_size - 4096),
    "without its last bytes": lambda file: os.truncate(file, file.stat().st_size - 9),
    "no header": lambda file: overwrite(file, 0, b"Not a database at all."),
    "a page of zeros": lambda file: overwrite(file, 4096, bytes(4096)),
    "a broken record": lambda file: file.write_bytes(file.read_bytes().replace(b'":[', b"\xff:[")),
    "missing": lambda file: file.unlink(),
}


def ledgers(cloud):
    found = (Ledger(path) for path in sorted(cloud.state.path.glob("shares/*/ledger")))
    return [ledger for ledger in found if ledger.file.exists]


def contents(cloud):
    """Leave out the order of entries, the next export id, and a secondary's last checkpoint."""
    records = [record for ledger in ledgers(cloud) for record in ledger.all()]
    for record in records:
        assert all(entry.export_id <= record.last_export_id for entry in record.entries)
        record.last_export_id = 0
        record.entries.sort(key=lambda entry: entry.name)
        for entry in record.entries:
            entry.exported_checkpoint = entry.exported_checkpoint is not None
    return msgspec.to_builtins(records)


def check(cloud, *options):
    command = [sys.executable, "-m", "skerry", "check", *options]
    environment = {"SKERRY_STATE_DIR": str(cloud.state.path)}
    return programs.run(*command, environment=environment, timeout=300)


def populate(cloud):
    user = cloud.demo
    replicated = make.make_replicated(cloud)
    make.allow(user, replicated, "10.1.0.0/16", "ro")
    make.make_snapshot(user, replicated)
    make.make_replica(user, replicated, availability_zone="az2")
    cifs = make.make_share(user, share_proto="CIFS", size=2, availability_zone="az2")
    make.allow(user, cifs, "alice", kind="user")
    again = make.release_share(cloud.admin, make.make_share(cloud.admin, availability_zone="az2"))
    make.manage(cloud.admin, SHARES, again | {"share_server_id": None})
    cloud.settle()


@pytest.mark.parametrize("damage", DAMAGES)
def test_a_damaged_ledger_is_named_and_rebuilt_at_start(cloud, damage, caplog):
    populate(cloud)
    before, files = contents(cloud), [each.file.path for each in ledgers(cloud)]
    cloud.stop()
    for file in files:
        DAMAGES[damage](file)
    cloud.start()
    assert [file for file in files if f"The ledger {file} is " not in caplog.text] == []
    assert contents(cloud) == before


def test_until_its_repair_a_damaged_ledger_is_named_wherever_it_is_met(cloud):
    share = make.make_share(cloud.demo)
    (file,) = [each.file.path for each in ledgers(cloud)]
    DAMAGES["without its last page"](file)
    cloud.node.stats_pollers.refresh()
    outages = [each["outage"] for each in cloud.admin.get("/skerry/v1/status")["backends"]]
    assert [str(file) in outage for outage in outages if outage] == [True]
    with pytest.raises(DriverError, match=r"ledger\.db is damaged.*check --repair"):
        cloud.audit()
    (mended,) = repair.run(cloud.node)
    assert (mended.problem, str(file) in mended.detail) == ("damaged", True)
    assert file.with_suffix(".damaged").exists()
    cloud.demo.remove(share)


def test_a_ledger_that_goes_missing_under_a_running_skerry_is_not_taken_for_empty(cloud):
    share = make.make_share(cloud.demo, availability_zone="az2")
    rule, before = make.allow(cloud.demo, share, "10.0.0.1"), contents(cloud)
    (ledger,) = ledgers(cloud)
    DAMAGES["missing"](ledger.file.path)
    with pytest.raises(Refused, match=r"ledger\.db is damaged: it is missing"):
        make.deny(cloud.demo, share, rule)
    with pytest.raises(DriverError, match="it is missing"):
        ledger.save(ledger.outlines().popitem()[1])
    assert [each.problem for each in repair.run(cloud.node)] == ["damaged"]
    make.deny(cloud.demo, share, rule)
    make.allow(cloud.demo, share, "10.0.0.1")
    assert contents(cloud) == before


def test_a_ledger_of_a_later_release_is_left_alone(cloud):
    make.make_share(cloud.demo)
    (file,) = [each.file.path for each in ledgers(cloud)]
    with closing(sqlite3.connect(file)) as database:
        database.execute("PRAGMA user_version = 3")
        with pytest.raises(DriverError, match="from a later release"):
            repair.run(cloud.node)
        database.execute("PRAGMA user_version = 2")
    assert not file.with_suffix(".damaged").exists()


@pytest.mark.slow
def test_a_real_ledger_is_rebuilt_while_it_serves_and_after_a_reboot(real_cloud, add_client):
    cloud, user, host = real_cloud, real_cloud.demo, add_client()
    populate(cloud)
    released, share = (make.make_share(user, availability_zone="az2") for _ in range(2))
    make.allow(user, released, "10.2.0.0/16")
    snapshot = make.make_snapshot(user, released)
    make.release_snapshot(cloud.admin, snapshot)
    make.release_share(cloud.admin, released)
    rule, export = make.allow(user, share, host.ip), make.export_of(user, share)
    host.write(export, "note", "kept")
    before = contents(cloud)

    for ledger in ledgers(cloud):
        DAMAGES["empty"](ledger.file.path)
    assert "Findings: none" in check(cloud, "--repair")
    assert contents(cloud) == before
    assert host.read(export, "note") == "kept"
    make.deny(user, share, rule)
    assert host.access(export) is None

    before = contents(cloud)
    for ledger in ledgers(cloud):
        DAMAGES["no header"](ledger.file.path)
    assert sum("has been rebuilt" in line for line in cloud.down()) == len(ledgers(cloud))
    cloud.stop()
    sweep(cloud.state.path)
    for ledger in ledgers(cloud):
        DAMAGES["missing"](ledger.file.path)
    cloud.start()
    assert contents(cloud) == before
    make.allow(user, share, (host := add_client()).ip)
    assert host.read(export, "note") == "kept"


@pytest.mark.slow
def test_a_revocation_that_a_damaged_ledger_failed_reaches_the_replica_later(
    real_cloud, add_client
):
    cloud, user, host = real_cloud, real_cloud.demo, add_client()
    rule = make.allow(user, share := make.make_replicated(cloud), host.ip)
    replica = make.make_replica(user, share, availability_zone="az2")
    export = user.get(f"{replica}/export-locations")[0]["path"]
    DAMAGES["empty"](cloud.state.path / "shares/delta/ledger/ledger.db")
    with pytest.raises(Refused, match="not revoked"):
        make.deny(user, share, rule)
    repair.run(cloud.node)
    assert host.access(export) == "ro"
    make.deny(user, share, rule)
    assert host.access(export) is None


@pytest.mark.slow
def test_a_repair_beside_a_running_skerry_fails_no_create(cloud):
    """Each share that has no row is a change that the repair makes to the same record."""
    first = make.make_share(cloud.admin, availability_zone="az2")
    ((record,),) = [ledger.all() for ledger in ledgers(cloud)]
    server = Server(record.owner_id, record.identifier)
    driver = cloud.node.shares.pools.backends["delta"].driver
    for _ in range(200):
        driver.create_share(Share(str(uuid.uuid4()), "pool1", "NFS", 1), None, server)

    def churn():
        while not repairing.done():
            share = make.make_share(cloud.admin, availability_zone="az2")
            make.allow(cloud.admin, share, "10.0.0.1")
            cloud.admin.remove(share)

    with ThreadPoolExecutor() as threads:
        repairing = threads.submit(check, cloud, "--repair")
        for each in [repairing, *(threads.submit(churn) for _ in range(3))]:
            each.result()
    assert len(cloud.audit().unmanaged) == 200
    assert cloud.admin.get(first)["status"] == "available"


@pytest.mark.slow
def test_repairs_beside_real_drivers_that_come_and_go_fail_nothing(real_skerry):
    user = User(User.auth_of(real_skerry.state, MEMBER_CLOUD))

    def churn():
        for _ in range(4):
            fields = make.isolated(user)
            user.remove(make.make_snapshot(user, share := make.make_share(user, **fields)))
            for path in (share, f"{make.SHARE_NETWORKS}/{fields['share_network_id']}"):
                user.remove(path)
            user.remove(make_volume(user))

    state = real_skerry.state
    with loading.opened(state, state.settings()) as beside, ThreadPoolExecutor() as threads:
        workers = [threads.submit(churn) for _ in range(2)]
        while not all(each.done() for each in workers):
            repair.run(beside)
        for each in workers:
            each.result()
        assert audit.run(beside).unmanaged == []
