"""Transferring a volume to another project."""

import pytest

from tests.support.scenarios import id_in
from tests.volume.factories import (
    TRANSFERS,
    in_use,
    latest,
    make_snapshot,
    make_volume,
    refused_action,
    request_snapshot,
    request_volume,
    set_quota,
)


def test_a_transfer_needs_the_key_and_the_receivers_quota(cloud):
    donor, recipient = latest(cloud.demo), latest(cloud.stranger)
    snapshot = make_snapshot(donor, volume := make_volume(donor, size=2))
    offer = donor.post(TRANSFERS, transfer={"volume_id": id_in(volume)})
    accept, key = f"{TRANSFERS}/{offer['id']}/accept", {"auth_key": offer["auth_key"]}
    assert "awaiting-transfer" in donor.refused(400, "DELETE", f"{volume}?cascade=true")
    assert "'auth_key'" in recipient.refused(400, "POST", accept, accept={"auth_key": "guess"})
    set_quota(cloud, recipient, gigabytes=3)
    recipient.refused(413, "POST", accept, accept=key)
    assert (donor.get(volume)["status"], in_use(recipient)) == ("awaiting-transfer", {})
    set_quota(cloud, recipient, gigabytes=4)
    recipient.post(accept, accept=key)
    assert [recipient.get(path)["status"] for path in (volume, snapshot)] == ["available"] * 2
    assert (in_use(donor), in_use(recipient)["gigabytes"]) == ({}, 4)
    donor.refused(404, "POST", accept, accept=key)


def test_snapshots_that_were_not_transferred_stay_their_owners(cloud):
    donor, recipient = latest(cloud.demo), latest(cloud.stranger)
    snapshot = make_snapshot(donor, volume := make_volume(donor))
    offer = donor.post(TRANSFERS, transfer={"volume_id": id_in(volume), "no_snapshots": True})
    recipient.post(f"{TRANSFERS}/{offer['id']}/accept", accept={"auth_key": offer["auth_key"]})
    refused_action(recipient, 400, volume, "revert", {"snapshot_id": id_in(snapshot)})
    assert "former project" in recipient.refused(400, "DELETE", f"{volume}?cascade=true")
    donor.remove(snapshot)
    recipient.remove(volume)


@pytest.mark.parametrize("copy", ["snapshot", "clone"])
def test_a_volume_is_not_transferred_while_a_copy_of_it_is_pending(cloud, copy):
    """That copy would get what the next owner writes."""
    user, volume = latest(cloud.demo), make_volume(cloud.demo)
    wanted = {"volume_id": id_in(volume), "no_snapshots": True}
    with cloud.paused():
        if copy == "snapshot":
            made = request_snapshot(cloud.demo, volume)
        else:
            made = request_volume(cloud.demo, source_volid=id_in(volume))
        why = user.refused(409, "POST", "/volume/v3/volume-transfers", transfer=wanted)
        assert id_in(made) in why
    cloud.demo.wait(made, "available")
    user.post("/volume/v3/volume-transfers", transfer=wanted)
