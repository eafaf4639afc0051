"""Replicas follow their share's data and access rules."""

import os

import pytest

from skerry.cli.client import Refused
from skerry.host.streams import Sender
from tests.compute.factories import await_console, console, make_server
from tests.image.factories import make_image
from tests.network.factories import make_subnet
from tests.share import factories as make
from tests.share.factories import export_of
from tests.share.file_clients import subvolume_of
from tests.share.replicas.helpers import PROMOTE, promote, state, sync
from tests.support.scenarios import id_in


def test_only_changes_are_sent(real_cloud, monkeypatch):
    user, bases, send = real_cloud.demo, [], Sender.subvolume
    monkeypatch.setattr(Sender, "subvolume", lambda *how: bases.append(how[2]) or send(*how))
    files = subvolume_of(real_cloud, share := make.make_replicated(real_cloud))
    (files / "data").write_bytes(os.urandom(2**20))
    replica = make.make_replica(user, share)
    sync(real_cloud)
    assert bases == [None]
    with (files / "data").open("r+b") as file:
        file.write(b"changed")
    promote(real_cloud, replica)
    (subvolume_of(real_cloud, share) / "more").write_text("more")
    sync(real_cloud)
    assert [base is None for base in bases] == [True, False, False]
    assert (files / "data").read_bytes().startswith(b"changed")
    assert (files / "more").read_text() == "more"


@pytest.mark.slow
def test_a_mounted_replica_follows_without_being_mounted_again(real_cloud, guest_image):
    user = real_cloud.demo
    network_id = make.make_share_network(user, subnet := make_subnet(user))
    share = make.make_replicated(real_cloud, share_network_id=network_id)
    make.allow(user, share, subnet["cidr"])
    (files := subvolume_of(real_cloud, share) / "deep/er").mkdir(parents=True)
    (files / "a").write_text("one")
    export = export_of(user, make.make_replica(user, share))
    script = f"""
    exec >/dev/console 2>&1
    mount -t nfs4 -o vers=4.1,actimeo=0,addr={export.partition(":")[0]} {export} /mnt
    while sleep 0.2; do echo "SEES $(cat /mnt/deep/er/*)."; done &
    """
    image_id = id_in(make_image(user, guest_image.read_bytes()))
    guest = make_server(user, script, imageRef=image_id, networks=[{"uuid": subnet["network_id"]}])
    await_console(user, guest, "SEES one.")
    (files / "a").write_text("two")
    (files / "b").write_text("three")
    sync(real_cloud)
    await_console(user, guest, "SEES twothree.")
    assert "tale" not in console(user, guest)


def test_a_replica_that_lags_is_out_of_sync_until_it_catches_up(cloud):
    user = cloud.demo
    replica = make.make_replica(user, make.make_replicated(cloud))
    cloud.fault("share.receive")
    states = []
    for _ in range(5):
        sync(cloud)
        states.append(state(user, replica))
    assert states == ["in_sync"] * 4 + ["out_of_sync"]
    assert user.messages(id_in(replica)) == ["An injected fault failed share.receive."]
    user.refused(403, "POST", f"{replica}/action", **PROMOTE)
    cloud.admin.clear_faults()
    sync(cloud)
    assert state(user, replica) == "in_sync"


def test_a_broken_replica_blocks_no_change_of_access(cloud):
    user = cloud.demo
    replica = make.make_replica(user, share := make.make_replicated(cloud))
    cloud.fault("share.allow", backend="delta", times=1)
    make.allow(user, share, "10.0.0.1")
    assert "lacks the share's latest access rules" in user.messages(id_in(replica))[0]
    cloud.run_periodic()
    cloud.admin.act(replica, "reset_status", {"status": "error"})
    make.allow(user, share, "10.0.0.2")


def test_a_rule_that_a_replica_still_enforces_is_not_shown_as_revoked(cloud):
    user = cloud.demo
    replica = make.make_replica(user, share := make.make_replicated(cloud))
    rule = make.allow(user, share, "10.0.0.1")
    cloud.fault("share.deny", backend="delta")
    with pytest.raises(Refused, match=f"not revoked on the share's instance {id_in(replica)}"):
        make.deny(user, share, rule)
    assert user.get(share)["access_rules_status"] == "error"
    cloud.faults.clear()
    make.deny(user, share, rule)
