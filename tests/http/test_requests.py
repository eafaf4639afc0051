"""Limits, and values as people type them."""

import json

import pytest

from tests.compute.factories import SERVERS, make_server
from tests.image.factories import IMAGES, make_image
from tests.network.factories import NETWORKS
from tests.share.factories import SHARES, make_share
from tests.support.scenarios import id_in
from tests.volume.factories import VOLUMES, make_volume


def nested(depth):
    return b'{"network": {"x": ' + b"[" * (depth - 2) + b"]" * (depth - 2) + b"}}"


@pytest.mark.parametrize(
    ("body", "status", "complaint"),
    [
        (nested(32), 201, ""),
        (nested(33), 400, "32 levels"),
        (nested(200_000), 400, "32 levels"),
        (b'\xef\xbb\xbf{"network": {}}', 201, ""),
        (b'{"network": {}}'.ljust(2**20), 201, ""),
        (b'{"network": {}}'.ljust(2**20 + 1), 413, "larger than"),
        (rb'{"network": {"name": "a\u0000"}}', 400, "NUL"),
        (rb'{"network": {"name": "a\\u0000"}}', 201, ""),
        (rb'{"network": {"name": "\ud800"}}', 400, "not valid JSON"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_body_is_taken_up_to_each_limit_and_no_further(cloud, body, status, complaint):
    reply = cloud.demo.http.post(NETWORKS, content=body)
    assert (reply.status_code, complaint in reply.text) == (status, True)


def test_a_query_is_taken_up_to_each_limit_and_no_further(cloud_on_each_database):
    demo = cloud_on_each_database.demo
    marker = id_in(make_image(demo))
    for query in ("&".join(["name=x"] * 900), "&".join(["tag=x"] * 900)):
        assert demo.get(f"{IMAGES}?{query}")["images"] == []
        assert "900 values" in demo.refused(400, "GET", f"{IMAGES}?{query}&limit=1")
    assert demo.get(IMAGES, sort=",".join(["name"] * 899), marker=marker)["images"] == []
    pairs = json.dumps({str(number): 0 for number in range(900)})
    assert demo.get(SHARES, metadata=pairs) == []
    assert "30000" in demo.refused(413, "GET", f"{IMAGES}?name={'x' * 30_000}")


def test_an_error_does_not_echo_a_huge_value_whole(cloud):
    subnet = {"network_id": "x" * 500_000, "cidr": "10.0.0.0/24"}
    message = cloud.demo.refused(404, "POST", "/network/v2.0/subnets", subnet=subnet)
    assert len(message) < 5000
    assert message.endswith("could not be found.")


@pytest.mark.parametrize("spelling", [True, "true", "True", "<is> True", " yes ", 1])
def test_a_boolean_may_be_spelt_in_many_ways(cloud, spelling):
    assert cloud.demo.post(IMAGES, protected=spelling)["protected"] is True


def test_numbers_and_protocols_may_be_text_in_any_case(cloud):
    share = cloud.demo.get(make_share(cloud.demo, share_proto="nfs", size=" 10"))
    assert (share["share_proto"], share["size"]) == ("NFS", 10)
    assert cloud.demo.get(make_volume(cloud.demo, size="10"))["size"] == 10


def test_an_id_may_be_in_upper_case_and_metadata_stays_as_it_was_sent(cloud):
    demo = cloud.demo
    image, share = id_in(make_image(demo)), id_in(make_share(demo))
    volume = id_in(make_volume(demo, imageRef=image.upper(), metadata={"image_id": image.upper()}))
    assert demo.get(f"{VOLUMES}/{volume.upper()}")["metadata"] == {"image_id": image.upper()}
    assert demo.get(f"/share/v2/{demo.project_id.upper()}/shares/{share.upper()}")["id"] == share
    server = id_in(make_server(demo, imageRef=image.upper()))
    assert demo.get(f"{SERVERS}/{server.upper()}")["image"]["id"] == image
    assert demo.get(SERVERS, marker=server.upper()) == []
    other = id_in(make_share(demo))
    hints = {"same_host": f"{share.upper()} , {other}"}
    hinted = demo.get(make_share(demo, scheduler_hints=hints))["metadata"]["__affinity_same_host"]
    assert sorted(hinted.split(",")) == sorted([share, other])


def test_a_search_by_part_of_a_name_is_alike_on_both_databases(cloud_on_each_database):
    demo = cloud_on_each_database.demo
    make_share(demo, name="Ärger 100%")
    found = [len(demo.get(SHARES, **{"name~": part})) for part in ("Ärg", "GER", "0%", "_", "ärg")]
    assert found == [1, 1, 1, 0, 0]


def test_a_value_that_is_not_a_choice_is_refused_with_the_choices(cloud):
    complaint = cloud.demo.refused(400, "POST", IMAGES, visibility="Private")
    assert "'visibility': 'Private' is none of community, private, public, shared." in complaint
    server = {"name": "a", "flavorRef": "1", "block_device_mapping_v2": [{"source_type": "disk"}]}
    complaint = cloud.demo.refused(400, "POST", SERVERS, server=server)
    assert "v2[0].source_type': 'disk' is none of blank, image, snapshot, volume." in complaint
