"""Sharing an image with other projects."""

from tests.image.factories import BLANK, listed_names, make_image, patch


def test_a_member_uses_a_shared_image_and_lists_it_once_accepted(cloud):
    demo, friend, path = cloud.demo, cloud.stranger, make_image(cloud.demo, name="gift")
    for project_id in (friend.project_id, "another"):
        demo.post(f"{path}/members", member=project_id)
    demo.refused(409, "POST", f"{path}/members", member=friend.project_id)
    assert friend.request("GET", f"{path}/file").content == BLANK
    assert (listed_names(friend), listed_names(friend, "member_status=pending")) == ([], ["gift"])
    assert [each["member_id"] for each in friend.get(f"{path}/members")["members"]] == [
        friend.project_id
    ]
    friend.refused(403, "POST", f"{path}/members", member="third")
    own = f"{path}/members/{friend.project_id}"
    demo.refused(403, "PUT", own, status="accepted")
    friend.put(own, status="accepted")
    assert listed_names(friend) == ["gift"]
    patch(demo, path, {"op": "replace", "path": "/visibility", "value": "private"})
    friend.refused(404, "GET", path)
    demo.remove(path)
