"""Creating servers."""

import base64

import pytest

from skerry.compute import tables
from tests.compute.factories import SERVERS
from tests.compute.helpers import NEW_VOLUME
from tests.network.factories import PORTS
from tests.support.scenarios import id_in
from tests.volume.factories import VOLUMES, make_volume


def test_a_bad_request_names_its_cause_and_leaves_nothing(cloud, server_request):
    plain = {"source_type": "volume", "uuid": id_in(make_volume(cloud.demo))}
    disks = "block_device_mapping_v2"
    for change, cause in (
        ({"name": " web"}, "no space"),
        ({"flavorRef": "none"}, "Flavor none"),
        ({"imageRef": "none"}, "Image none"),
        ({"imageRef": None}, "one disk to boot from"),
        ({"accessIPv4": "::1"}, "not an IPv4 address"),
        ({"availability_zone": "moon"}, "az1, az2"),
        ({"key_name": "none"}, "Key pair none"),
        ({"security_groups": [{"name": "none"}]}, "Security group none"),
        ({"user_data": "!"}, "user_data"),
        ({"personality": [{"path": "/a"}]}, "personality"),
        ({"min_count": 3, "max_count": 2}, "max_count"),
        ({"networks": [{}]}, "'uuid' or a 'port'"),
        ({"networks": [{"port": "any"}], "max_count": 2}, "one server only"),
        ({"networks": [{"uuid": "none"}], disks: [NEW_VOLUME]}, "Network none"),
        ({disks: [plain | {"boot_index": 0}]}, "not bootable"),
        ({disks: [plain], "max_count": 2}, "one server only"),
        ({disks: [plain, plain]}, "must be available"),
        ({disks: [NEW_VOLUME | {"volume_size": None}]}, "volume_size"),
        ({disks: [NEW_VOLUME | {"destination_type": "local"}]}, "has 0 GiB of ephemeral space"),
        ({disks: [NEW_VOLUME] * 16}, "no more than 16 disks"),
    ):
        assert cause in cloud.demo.refused(400, "POST", SERVERS, server=server_request | change)
    assert cloud.demo.get(SERVERS) == cloud.demo.get(PORTS) == []
    assert [volume["status"] for volume in cloud.demo.get(f"{VOLUMES}/detail")] == ["available"]


@pytest.mark.settings("compute.quota.instances=3")
def test_a_multiple_create_makes_as_many_as_the_quota_allows(cloud, server_request):
    cloud.demo.refused(403, "POST", SERVERS, server=server_request | {"min_count": 4})
    counts = {"min_count": 2, "max_count": 5, "return_reservation_id": "True"}
    reservation = cloud.demo.post(SERVERS, server=server_request | counts)
    names = [each["name"] for each in cloud.demo.get(SERVERS, reservation_id=reservation)]
    assert names == ["web-3", "web-2", "web-1"]


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_user_data_may_be_broken_into_lines(cloud, server_request, line_end):
    def sending(data):
        return server_request | {
            "user_data": base64.encodebytes(data).decode().replace("\n", line_end)
        }

    most = (bytes(range(256)) * 192)[:-1]
    server_id = cloud.demo.post(SERVERS, server=sending(most))["id"]
    with cloud.node.db.read() as tx:
        assert tables.SERVERS.get(tx, server_id).user_data == base64.b64encode(most).decode()
    assert "49152 bytes" in cloud.demo.refused(400, "POST", SERVERS, server=sending(most + b"x"))
