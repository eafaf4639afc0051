"""btrfs recounts a whole file system when its accounting is in doubt, which can take hours."""

import threading

from skerry.cli.client import until
from skerry.host import btrfs, programs
from tests.share import factories as make
from tests.share.factories import SHARES
from tests.share.file_clients import subvolume_of


def test_accounting_that_is_in_doubt_is_recounted(real_cloud):
    user = real_cloud.demo
    path = subvolume_of(real_cloud, share := make.make_share(user))
    (path / "data").write_bytes(bytes(2**20))
    make.make_snapshot(user, share)
    own = programs.run("btrfs", "inspect-internal", "rootid", path).strip()
    programs.run("btrfs", "qgroup", "create", "1/1", path)
    programs.run("btrfs", "qgroup", "assign", "--no-rescan", f"0/{own}", "1/1", path)
    assert not btrfs.quota_is_sound(path)
    real_cloud.run_periodic()
    until(lambda: btrfs.quota_is_sound(path), "the rescan")


def test_a_rescan_holds_up_no_change_of_rules(real_cloud, monkeypatch):
    admin, run = real_cloud.admin, programs.run
    other, resized, released = (make.make_share(admin, availability_zone="az2") for _ in range(3))
    body = make.release_share(admin, released) | {"share_server_id": None}
    ending, waiters = threading.Event(), []

    def run_slowly(*command, **options):
        if "rescan" in command and {"-w", "-W"} & set(command):
            waiters.append(command)
            ending.wait(300)
        return run(*command, **options)

    monkeypatch.setattr(programs, "run", run_slowly)
    monkeypatch.setattr(btrfs, "is_rescanning", lambda _: not ending.is_set())
    try:
        created = make.request_share(admin, availability_zone="az2")
        managed = make.request_manage(admin, SHARES, body)
        admin.act(resized, "extend", {"new_size": 2})
        until(lambda: len(waiters) == 3, "all three to wait for the rescan")
        make.deny(admin, other, make.allow(admin, other, "10.0.0.1"))
    finally:
        ending.set()
    for share in (created, managed, resized):
        admin.wait(share, "available")
