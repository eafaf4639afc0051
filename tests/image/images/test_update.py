"""Patching an image."""

import pytest

from tests.image.factories import make_image, patch


def test_a_patch_changes_everything_or_nothing(cloud):
    demo = cloud.demo
    path = make_image(demo, name="old", os_distro="debian", doomed="x")
    edits = [
        {"op": "replace", "path": "/name", "value": "новый"},
        {"op": "add", "path": "/a~1b~0", "value": "%s\n"},
        {"op": "remove", "path": "/doomed"},
        {"replace": "/min_ram", "value": "64"},
    ]
    assert patch(demo, path, *edits, {"op": "remove", "path": "/absent"}).status_code == 409
    assert demo.get(path)["name"] == "old"
    changed = patch(demo, path, *edits).json()
    assert (changed["name"], changed["a/b~"], changed["min_ram"]) == ("новый", "%s\n", 64)
    assert ("doomed" in changed, changed["os_distro"]) == (False, "debian")
    assert demo.http.patch(path, json=edits).status_code == 415


@pytest.mark.parametrize(
    ("name", "value", "status"),
    [
        ("size", 1, 403),
        ("id", "0" * 32, 403),
        ("os_glance_x", "y", 403),
        ("locations", [], 403),
        ("visibility", "public", 403),
        ("owner", "someone", 403),
        ("disk_format", "qcow2", 403),  # The data passed inspection as something else.
        ("min_disk", -1, 400),
        ("flavour", 7, 400),
        ("tags/0", "x", 400),
    ],
)
def test_a_wrong_patch_is_refused(cloud, name, value, status):
    edit = {"op": "add", "path": f"/{name}", "value": value}
    assert patch(cloud.demo, make_image(cloud.demo), edit).status_code == status
