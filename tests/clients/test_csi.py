"""The calls of the Cinder and the Manila CSI driver, as read from cloud-provider-openstack."""

import pytest

from tests.clients.gophercloud import Service
from tests.compute.factories import make_server
from tests.share.factories import isolated
from tests.support.scenarios import id_in
from tests.volume.factories import make_type

OF_CLUSTER = {"cinder.csi.openstack.org/cluster": "", "csi.storage.k8s.io/pvc/name": "data"}


def claim(cinder, name, hints=None, **fields):
    assert cinder.at("3.34").ids("/volumes/detail", name=name) == []
    volume = {"name": name, "size": 1, "metadata": OF_CLUSTER, "availability_zone": "az1", **fields}
    body = {"volume": volume} | ({"OS-SCH-HNT:scheduler_hints": hints} if hints else {})
    path = f"/volumes/{cinder('POST', '/volumes', body)['id']}"
    assert (
        cinder.wait(path, "available")["metadata"] | OF_CLUSTER == cinder("GET", path)["metadata"]
    )
    return path


@pytest.mark.parametrize("is_shared", [False, True])
def test_a_claim_is_published_expanded_and_released(cloud, is_shared):
    cinder, nova = Service(cloud.demo, "volume"), Service(cloud.demo, "compute")
    kind = make_type(cloud, {"multiattach": "<is> True"} if is_shared else {})
    volume = claim(cinder, "pvc-1", volume_type=kind)
    nodes = [id_in(make_server(cloud.demo, availability_zone="az1")) for _ in range(1 + is_shared)]
    for node in nodes:
        attachments = f"/servers/{node}/os-volume_attachments"
        (nova.at("2.60") if is_shared else nova).create(
            attachments, "volumeAttachment", volumeId=id_in(volume)
        )
        cloud.settle()
    attached = cinder.wait(volume, "in-use")["attachments"]
    assert {each["server_id"] for each in attached if each["device"]} == {*nodes}

    cinder.at("3.42").create(f"{volume}/action", "os-extend", new_size=2)
    assert cinder.wait(volume, "in-use")["size"] == 2
    for node in nodes:
        nova("DELETE", f"/servers/{node}/os-volume_attachments/{id_in(volume)}")
        cloud.settle()
    assert cinder.wait(volume, "available")["attachments"] == []
    cinder.remove(volume)


def test_a_claim_is_made_from_a_snapshot_a_backup_and_another_claim(cloud):
    cinder = Service(cloud.demo, "volume")
    volume_id = id_in(claim(cinder, "pvc-1"))
    fields = {"volume_id": volume_id, "name": "snapshot-1", "metadata": OF_CLUSTER}
    snapshot_id = cinder.create("/snapshots", "snapshot", **fields)["id"]
    cinder.wait(f"/snapshots/{snapshot_id}", "available")
    backup = cinder.at("3.51").create(
        "/backups", "backup", snapshot_id=snapshot_id, availability_zone="az1", **fields
    )
    cinder.wait(f"/backups/{backup['id']}", "available")
    query = {"name": "snapshot-1", "volume_id": volume_id, "status": "available"}
    assert cinder.ids("/snapshots", **query, limit=1) == [snapshot_id]
    assert cinder.ids("/backups", **query) == [backup["id"]]

    claim(cinder, "pvc-2", snapshot_id=snapshot_id)
    claim(cinder.at("3.51"), "pvc-3", backup_id=backup["id"])
    claim(cinder, "pvc-4", {"same_host": [volume_id]}, source_volid=volume_id)
    first = cinder.send("GET", "/volumes/detail", limit=3).json()
    marker = first["volumes_links"][0]["href"].rpartition("marker=")[2]
    assert cinder.ids("/volumes/detail", limit=3, marker=marker) == [volume_id]


def test_a_share_is_claimed_granted_expanded_and_cloned(cloud):
    manila, place = Service(cloud.demo, "share", "2.37"), isolated(cloud.demo)
    assert cloud.demo.get("/share/v2/")[0]["min_version"] == "2.0"

    def claim_share(service, name, **fields):
        assert manila.ids("/shares/detail", name=name) == []
        metadata = {"manila.csi.openstack.org/cluster": "one"}
        made = service.create(
            "/shares",
            "share",
            name=name,
            share_proto="NFS",
            size=2,
            metadata=metadata,
            **place,
            **fields,
        )
        return f"/shares/{manila.wait('/shares/' + made['id'], 'available')['id']}"

    share = claim_share(manila, "pvc-1")
    rule = {"access_type": "ip", "access_to": "0.0.0.0/0", "access_level": "rw"}
    granted = manila.create(f"{share}/action", "allow_access", **rule)
    assert manila.at("2.45").ids("/share-access-rules", share_id=id_in(share)) == [granted["id"]]
    assert any(each["preferred"] for each in manila("GET", f"{share}/export_locations"))
    snapshot_id = manila.create("/snapshots", "snapshot", share_id=id_in(share), name="s")["id"]
    manila.wait(f"/snapshots/{snapshot_id}", "available")
    assert manila.ids("/snapshots/detail", name="s") == [snapshot_id]
    manila.remove(claim_share(manila, "pvc-2", snapshot_id=snapshot_id))
    claim_share(manila.at("2.65"), "pvc-3", scheduler_hints={"same_host": id_in(share)})

    cloud.fault("share.resize_share")
    manila.create(f"{share}/action", "extend", new_size=3)
    cloud.settle()
    newest = {"limit": 1, "sort_dir": "desc", "sort_key": "created_at", "message_level": "ERROR"}
    assert len(manila.ids("/messages", resource_id=id_in(share), **newest)) == 1
    assert manila.ids("/messages", resource_id=id_in(share), offset=1, **newest) == []
