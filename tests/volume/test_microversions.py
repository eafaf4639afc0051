"""An input that is sent before its microversion is refused or dropped, as Cinder does with it."""

import pytest

from tests.image.factories import IMAGES
from tests.support.scenarios import id_in
from tests.volume.factories import (
    API,
    ATTACHMENTS,
    TYPES,
    VOLUMES,
    make_group,
    make_type,
    make_volume,
    set_quota,
)


def reply_at(user, version, method, path, **body):
    reply = user.send(method, path, version, **body)
    assert reply.is_success, reply.text
    return reply.json()


@pytest.mark.parametrize(("field", "value"), [("visibility", "community"), ("protected", True)])
def test_an_upload_takes_visibility_and_protected_from_3_1(cloud, field, value):
    user, action = cloud.demo, f"{make_volume(cloud.demo)}/action"
    body = {"os-volume_upload_image": {"image_name": "copy", field: value}}
    assert f"'{field}' needs API version 3.1" in user.refused(400, "POST", action, "3.0", **body)
    (upload,) = reply_at(user, "3.1", "POST", action, **body).values()
    assert user.wait(f"{IMAGES}/{upload['image_id']}", "active")[field] == value


def test_an_attachment_takes_a_mode_from_3_54(cloud):
    user, body = cloud.demo, {"volume_uuid": id_in(make_volume(cloud.demo)), "mode": "ro"}
    refusal = user.refused(400, "POST", ATTACHMENTS, "3.53", attachment=body)
    assert "'mode' needs API version 3.54" in refusal
    reply = reply_at(user, "3.54", "POST", ATTACHMENTS, attachment=body)
    assert reply["attachment"]["attach_mode"] == "ro"


def test_a_transfer_takes_no_snapshots_from_3_55(cloud):
    user, transfers = cloud.demo, f"{API}/os-volume-transfer"
    body = {"volume_id": id_in(make_volume(user)), "no_snapshots": True}
    refusal = user.refused(400, "POST", transfers, "3.54", transfer=body)
    assert "'no_snapshots' needs API version 3.55" in refusal
    assert reply_at(user, "3.55", "POST", transfers, transfer=body)["transfer"]["no_snapshots"]


def test_a_volume_joins_a_group_at_every_version(cloud):
    group_id = id_in(make_group(cloud.demo)[0])
    body = {"size": 1, "group_id": group_id, "volume_type": "__DEFAULT__"}
    volume = reply_at(cloud.demo, "3.0", "POST", VOLUMES, volume=body)["volume"]
    assert (volume["consistencygroup_id"], "group_id" in volume) == (group_id, False)


def test_pools_are_filtered_by_name_from_3_28_and_by_type_from_3_35(cloud):
    def count(version, query):
        path = f"{API}/scheduler-stats/get_pools?{query}"
        return len(reply_at(cloud.admin, version, "GET", path)["pools"])

    by_name = "name=skerry@beta%23pool1"
    by_type = f"volume_type={make_type(cloud, volume_backend_name='beta')}"
    assert [count("3.27", by_name), count("3.28", by_name)] == [2, 1]
    assert [count("3.34", by_type), count("3.35", by_type)] == [2, 1]


def test_a_query_parameter_is_dropped_before_its_version(cloud):
    def before_and_at(before, at, path):
        return [reply_at(cloud.admin, version, "GET", path) for version in (before, at)]

    group, _ = make_group(cloud.demo)
    replies = before_and_at("3.24", "3.25", f"{group}?list_volume=true")
    assert ["volumes" in each["group"] for each in replies] == [False, True]

    set_quota(cloud, cloud.demo, volumes=7)
    replies = before_and_at("3.38", "3.39", f"{API}/limits?project_id={cloud.demo.project_id}")
    assert [each["limits"]["absolute"]["maxTotalVolumes"] for each in replies] == [100, 7]

    replies = before_and_at("3.44", "3.45", f"{VOLUMES}?with_count=true")
    assert ["count" in each for each in replies] == [False, True]

    make_type(cloud, tier="gold")
    replies = before_and_at("3.51", "3.52", f"{TYPES}?extra_specs={{'tier': 'gold'}}")
    assert [len(each["volume_types"]) for each in replies] == [2, 1]


def test_a_deletes_force_is_dropped_before_3_23(cloud):
    """Only an administrator may force it, so a member is refused once the parameter counts."""
    path = f"{make_volume(cloud.demo)}?force=true"
    cloud.demo.refused(403, "DELETE", path, "3.23")
    assert cloud.demo.send("DELETE", path, "3.22").status_code == 202
