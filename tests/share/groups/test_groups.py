"""Share groups and the shares in them."""

import pytest

from skerry.cli.client import Refused
from tests.share import factories as make
from tests.share.factories import GROUPS, SNAPSHOTS
from tests.support.scenarios import id_in


def test_a_groups_shares_stay_together_and_its_members_stay_hidden(cloud):
    user = cloud.demo
    group = make.make_group(user, availability_zone="az1")
    members = [make.make_share(user, share_group_id=id_in(group)) for _ in range(3)]
    assert {cloud.admin.get(each)["host"] for each in members} == {cloud.admin.get(group)["host"]}
    whole = make.make_group_snapshot(user, group)
    assert user.get(SNAPSHOTS) == []
    user.refused(404, "DELETE", f"{SNAPSHOTS}/{user.get(whole)['members'][0]['id']}")
    user.refused(403, "DELETE", members[0])
    assert "not in other" in user.refused(400, "DELETE", f"{members[0]}?share_group_id=other")
    user.refused(409, "DELETE", group)
    cloud.stranger.refused(
        400, "POST", GROUPS, share_group={"source_share_group_snapshot_id": id_in(whole)}
    )
    for path in (whole, *members, group):
        user.remove(path)


def test_a_group_whose_share_fails_says_why(cloud):
    user = cloud.demo
    make.make_share(user, share_group_id=id_in(group := make.make_group(user)))
    source = id_in(make.make_group_snapshot(user, group))
    cloud.fault("share.create_share")
    with pytest.raises(Refused, match=r"could not be made\. An injected fault"):
        make.make_group(user, source_share_group_snapshot_id=source)
