"""Limits on images, which are set through Keystone."""

import pytest

from tests.identity.factories import V3, limit_on
from tests.image.factories import BLANK, IMAGES, make_image, queue_image, request_import, upload


@pytest.mark.settings("image.quota.image_count_total=0")
def test_a_project_s_limit_replaces_the_registered_one_and_that_the_setting(cloud):
    admin, user = cloud.admin, cloud.demo
    assert "image_count_total" in user.refused(413, "POST", IMAGES, name="a")
    admin.post(f"{V3}/registered_limits", registered_limits=[limit_on(admin, None, 1)])
    queue_image(user)
    user.refused(413, "POST", IMAGES, name="a")
    (limit,) = admin.post(f"{V3}/limits", limits=[limit_on(admin, user.project_id, 0)])
    admin.request("PATCH", f"{V3}/limits/{limit['id']}", json={"limit": {"resource_limit": 2}})
    queue_image(user)
    assert user.get("/image/v2/info/usage")["image_count_total"] == {
        "limit": 2,
        "usage": 2,
    }
    assert cloud.stranger.get(f"{V3}/limits")["limits"] == []
    unknown = limit_on(admin, user.project_id, 1, "cores")
    assert "image_size_total" in admin.refused(400, "POST", f"{V3}/limits", limits=[unknown])


@pytest.mark.settings("image.quota.image_size_total=1", "image.quota.image_stage_total=1")
def test_data_beyond_a_limit_is_refused_however_it_arrives(cloud):
    user = cloud.demo
    first, staged, image = make_image(user), queue_image(user), queue_image(user)
    assert upload(user, staged, BLANK, "stage").status_code == 204
    for data, to in ((BLANK, "file"), (iter([BLANK]), "file"), (BLANK, "stage")):
        assert upload(user, image, data, to).status_code == 413
        assert user.get(image)["status"] == "queued"
    assert request_import(user, staged).status_code == 413
    user.request("DELETE", first)
    assert request_import(user, staged).status_code == 202
