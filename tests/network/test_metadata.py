"""The documents of the metadata service, as its clients read them."""

import base64
import json

from skerry.compute.guests.lookup import get_guest
from skerry.compute.metadata.config_drive import config_drive_files
from skerry.compute.tables import MAIN, SERVERS
from tests.compute.factories import attach, take
from tests.network.factories import FLOATING_IPS, make_router, make_subnet, public_subnet
from tests.support.scenarios import id_in
from tests.volume.factories import make_volume

LATEST = "/openstack/latest"
USER_DATA = b"\x1f\x8b not text \xff\x00"


def with_key(user):
    key = user.post("/compute/v2.1/os-keypairs", keypair={"name": "mine"})["public_key"]
    return key, {"key_name": "mine", "user_data": base64.b64encode(USER_DATA).decode()}


def crawl(guest, directory):
    """Read an EC2 directory in the way that cloud-init does."""
    found = {}
    for name in guest.fetch(directory).text.splitlines():
        index, is_key, key_name = name.partition("=")
        if name.endswith("/"):
            found[name[:-1]] = crawl(guest, directory + name)
        else:
            response = guest.fetch(directory + (f"{index}/openssh-key" if is_key else name))
            assert response.status_code == 200
            found[key_name or name] = response.text
    return found


def test_the_openstack_format_shows_the_server_as_it_is_now(guest, demo):
    key, fields = with_key(demo)
    subnet = make_subnet(demo, enable_dhcp=False)
    own = guest(subnet, name="Web 1", metadata={"role": "web"}, adminPass="sesame", **fields)
    response = own.fetch(f"{LATEST}/meta_data.json")
    assert response.headers["Content-Type"] == "application/json"
    told = response.json()
    assert len(base64.b64decode(told.pop("random_seed"))) == 512
    assert told == {
        "uuid": id_in(own.server),
        "name": "Web 1",
        "hostname": "web-1",
        "availability_zone": demo.get(own.server)["OS-EXT-AZ:availability_zone"],
        "project_id": demo.project_id,
        "launch_index": 0,
        "meta": {"role": "web"},
        "public_keys": {"mine": key},
        "keys": [{"name": "mine", "type": "ssh", "data": key}],
        "devices": [],
        "dedicated_cpus": [],
    }
    assert own.fetch(f"{LATEST}/user_data").content == USER_DATA
    assert own.fetch(f"{LATEST}/vendor_data.json").json() == {}

    networking = own.fetch(f"{LATEST}/network_data.json").json()
    (link,), (network,) = networking["links"], networking["networks"]
    assert (link["ethernet_mac_address"], link["id"]) == (own.port["mac_address"], network["link"])
    assert (network["type"], network["ip_address"]) == ("ipv4", own.ip)
    assert [(route["network"], route["gateway"]) for route in network["routes"]] == [
        ("169.254.169.253", "0.0.0.0"),
        ("169.254.169.254", "0.0.0.0"),
        ("0.0.0.0", "10.0.0.1"),
    ]
    resolver = [{"type": "dns", "address": "169.254.169.253"}]
    assert networking["services"] == network["services"] == resolver
    assert network["dns_nameservers"] == ["169.254.169.253"]
    assert network["dns_search"] == ["skerry.internal"]

    demo.put(f"{own.server}/metadata/role", meta={"role": "shop"})
    demo.put(own.server, server={"name": "shop"})
    told = own.fetch(f"{LATEST}/meta_data.json").json()
    assert (told["meta"], told["hostname"]) == ({"role": "shop"}, "shop")


def test_each_version_lists_its_documents_and_the_config_drive_has_the_same(guest, real_cloud):
    own = guest(make_subnet(real_cloud.demo), **with_key(real_cloud.demo)[1])
    versions = own.fetch("/openstack").text.split()
    listed = {version: own.fetch(f"/openstack/{version}/").text.split() for version in versions}
    assert listed["2012-08-10"] == ["meta_data.json", "user_data"]
    assert "network_data.json" in {*listed["2015-10-15"]} - {*listed["2013-10-17"]}
    assert listed["2018-08-27"] == listed["latest"]
    assert own.fetch("/openstack/2013-10-17/network_data.json").status_code == 404
    assert "project_id" not in own.fetch("/openstack/2013-10-17/meta_data.json").json()

    with real_cloud.node.db.read() as tx:
        server = SERVERS.get(tx, id_in(own.server))
        drive = config_drive_files(tx, server, get_guest(tx, server.id, MAIN), server.zone)
    paths = {f"/openstack/{version}/{name}" for version in listed for name in listed[version]}
    assert drive.keys() == {path for path in paths if not path.endswith("password")}
    for path, on_drive in drive.items():
        served = own.fetch(path).content
        if path.endswith("meta_data.json"):
            seedless = {"random_seed": None}
            served, on_drive = json.loads(served) | seedless, json.loads(on_drive) | seedless
        assert served == on_drive


def test_the_ec2_format(guest, real_cloud):
    demo, (key, fields) = real_cloud.demo, with_key(real_cloud.demo)
    flavor = {"name": "odd", "ram": 64, "vcpus": 1, "disk": 1, "swap": 16}
    flavor = real_cloud.admin.post("/compute/v2.1/flavors", flavor=flavor)
    make_router(demo, subnet := make_subnet(demo), gateway=True)
    own = guest(subnet, name="Web 1", flavorRef=flavor["id"], **fields)
    assert own.fetch("/latest/meta-data/public-ipv4").text == ""
    new = {"floating_network_id": public_subnet(demo)["network_id"], "port_id": own.port["id"]}
    floating = demo.post(FLOATING_IPS, floatingip=new)["floating_ip_address"]
    device = attach(demo, own.server, make_volume(demo))["device"]

    server, told = demo.get(own.server), crawl(own, "/2009-04-04/meta-data/")
    assert told.pop("reservation-id").startswith("r-")
    assert told == {
        "ami-id": "ami-" + server["image"]["id"].replace("-", "")[:17],
        "ami-launch-index": "0",
        "ami-manifest-path": "(unknown)",
        "block-device-mapping": {
            "ami": "vda",
            "root": "/dev/vda",
            "swap": "/dev/vdb",
            "ebs0": device,
        },
        **dict.fromkeys(("hostname", "local-hostname", "public-hostname"), "web-1"),
        "instance-action": "none",
        "instance-id": "i-" + server["id"].replace("-", "")[:17],
        "instance-type": "odd",
        "local-ipv4": own.ip,
        "placement": {"availability-zone": server["OS-EXT-AZ:availability_zone"]},
        "public-ipv4": floating,
        "public-keys": {"mine": key},
        "security-groups": "default",
    }
    assert own.fetch("/").text.split()[-2:] == ["2009-04-04", "latest"]
    assert own.fetch("/latest").text == "meta-data/\nuser-data"
    assert own.fetch("/ec2/latest//user-data?x").content == USER_DATA
    assert own.fetch("/1.0/meta-data/placement").status_code == 404


def test_what_is_absent_or_malformed_is_refused(guest, demo):
    own = guest(make_subnet(demo))
    absent = [f"{LATEST}/user_data", "/latest/user-data", "/latest/meta-data/public-keys/"]
    absent += ["/openstack/1999-01-01", "/2021-03-23/meta-data/", "/latest/meta-data/hostname/x"]
    absent += [f"{LATEST}/../../etc/passwd", "/%00%ff", "/identity/v3"]
    assert {own.fetch(path).status_code for path in absent} == {404}
    assert own.fetch("/latest/api/token", "PUT").status_code == 405
    head = own.fetch("/latest/meta-data/hostname", "HEAD")
    assert (head.status_code, head.headers["Content-Length"], head.content) == (200, "5", b"")
    for request, status in (
        (b"GET /openstack HTTP/1.0\r\n\r\n", b"200"),
        (b"\x16\x03\x01 nonsense\r\n\r\n", b"400"),
        (b"GET /".ljust(16384, b"a"), b"413"),
    ):
        line = own.socket()
        line.connect(("169.254.169.254", 80))
        line.sendall(request)
        assert line.recv(100).split()[1] == status


def test_a_guest_posts_its_password_once_and_its_owner_reads_and_clears_it(guest, demo):
    own, path = guest(make_subnet(demo)), "/openstack/2013-04-04/password"
    stored = f"{own.server}/os-server-password"
    assert own.fetch(path).text == demo.get(stored) == ""
    for unfit in (b"", b"a" * 1021, b"\xff", b"a\0"):
        assert own.fetch(path, "POST", unfit).status_code == 400
    assert own.fetch(path, "POST", b"c2VjcmV0").status_code == 200
    assert own.fetch(path, "POST", b"b3RoZXI=").status_code == 409
    assert own.fetch(path).text == demo.get(stored) == "c2VjcmV0"
    demo.request("DELETE", stored)
    assert own.fetch(path, "POST", b"b3RoZXI=").status_code == 200


def test_it_serves_again_after_the_last_guest_has_gone_and_come_back(guest, demo):
    first = guest(subnet := make_subnet(demo))
    assert first.identity() == first.server
    assert take(demo, first.server, "os-stop") == "SHUTOFF"
    second = guest(subnet)
    assert second.identity() == second.server
