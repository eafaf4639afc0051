"""Ensuring the shares of a back end."""

from skerry.host import btrfs
from skerry.share.tables import EXPORT_LOCATIONS
from tests.share import factories as make
from tests.share.file_clients import subvolume_of
from tests.support.scenarios import id_in

SERVICES = "/share/v2/services"


def hosts(admin, **filters):
    return [service["host"] for service in admin.get(SERVICES, **filters)]


def test_a_service_is_ensuring_until_its_shares_have_their_export_locations(cloud):
    admin, share = cloud.admin, make.make_share(cloud.demo, availability_zone="az2")
    other, export = make.make_share(admin, availability_zone="az1"), make.export_of(admin, share)
    with cloud.node.db.write() as tx:
        EXPORT_LOCATIONS.update(tx, EXPORT_LOCATIONS.first(tx, path=export), path="outdated:/")
    with cloud.hanging("share.ensure_export"):
        make.ensure_shares(admin, "delta")
        assert [admin.get(each)["status"] for each in (share, other)] == ["ensuring", "available"]
        assert hosts(admin, ensuring="true") == ["skerry@delta"]
        assert "skerry@delta" not in hosts(admin, ensuring="false")
    admin.wait(share, "available")
    assert (hosts(admin, ensuring="true"), make.export_of(admin, share)) == ([], export)


def test_wrong_requests_are_refused(cloud):
    admin, body = cloud.admin, {"ensure_shares": {"host": "skerry@nowhere"}}
    assert "skerry@nowhere" in admin.refused(404, "POST", f"{SERVICES}/ensure-shares", **body)
    assert "ensuring" in admin.refused(400, "GET", f"{SERVICES}?ensuring=perhaps")
    assert "ensuring" not in admin.send("GET", SERVICES, "2.85").json()["services"][0]


def test_a_lost_limit_is_put_back_and_lost_data_is_reported(real_cloud, add_client):
    user, client = real_cloud.demo, add_client()
    whole, lost = (make.make_share(user, availability_zone="az2") for _ in range(2))
    make.allow(user, whole, client.ip)
    make.make_snapshot(user, whole)
    btrfs.limit(subvolume_of(real_cloud, whole), None)
    (path := subvolume_of(real_cloud, lost)).rename(aside := path.with_name("aside"))
    make.ensure_shares(real_cloud.admin, "delta")
    real_cloud.settle()
    aside.rename(path)
    assert btrfs.usage(subvolume_of(real_cloud, whole)).limit == 1 << 30
    assert (client.access(make.export_of(user, whole)), user.messages(id_in(whole))) == ("rw", [])
    assert "is missing on the back end" in user.messages(id_in(lost))[0]


def test_adopted_shares_are_served_as_before(adopt, real_cloud):
    adopted = adopt("office/projects", "scans")
    told = [real_cloud.admin.messages(id_in(share)) for share in adopted.shares.values()]
    make.ensure_shares(real_cloud.admin, "alpha")
    real_cloud.settle()
    assert [real_cloud.admin.messages(id_in(share)) for share in adopted.shares.values()] == told
    assert [adopted.access(name) for name in adopted.shares] == ["rw", "ro"]
