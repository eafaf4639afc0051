import hashlib

import pytest

from skerry.host import disk_images, programs
from skerry.host.disk_images import DiskImage
from tests.image.factories import BLANK, IMAGES, make_image, patch, upload
from tests.support.scenarios import id_in


def listed(user, query=""):
    return [image["name"] for image in user.get(f"{IMAGES}?sort=name:asc&{query}")["images"]]


def test_data_comes_back_as_it_went_in(cloud):
    data = bytes(range(256)) * 9000
    image = cloud.demo.get(path := make_image(cloud.demo, data))
    assert (image["size"], image["os_hash_value"]) == (len(data), hashlib.sha512(data).hexdigest())
    assert cloud.demo.request("GET", f"{path}/file").content == data
    assert upload(cloud.demo, path, b"again").status_code == 409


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


def test_a_protected_image_stays_and_a_deleted_ones_id_is_never_reused(cloud):
    path = make_image(cloud.demo, protected=True)
    cloud.demo.refused(403, "DELETE", path)
    patch(cloud.demo, path, {"op": "replace", "path": "/protected", "value": False})
    cloud.demo.remove(path)
    cloud.settle()
    cloud.stranger.refused(409, "POST", IMAGES, id=id_in(path))


def test_a_deactivated_image_gives_its_data_only_to_an_administrator(cloud):
    demo, path = cloud.demo, make_image(cloud.demo)
    for _ in range(2):
        demo.post(f"{path}/actions/deactivate")
    demo.refused(403, "GET", f"{path}/file")
    volume = {"size": 1, "imageRef": id_in(path)}
    assert "deactivated" in demo.refused(400, "POST", "/volume/v3/volumes", volume=volume)
    assert cloud.admin.request("GET", f"{path}/file").content == BLANK
    assert cloud.audit().findings == []
    demo.post(f"{path}/actions/reactivate")
    assert demo.request("GET", f"{path}/file").content == BLANK
    demo.refused(
        403, "POST", f"{IMAGES}/{demo.post(IMAGES, name='empty')['id']}/actions/deactivate"
    )


def test_visibility_decides_who_lists_and_who_uses(cloud):
    paths = {
        each: make_image(cloud.admin, name=each, visibility=each)
        for each in ("community", "private", "public", "shared")
    }
    assert listed(cloud.demo) == ["public"]
    assert listed(cloud.demo, "visibility=all") == ["community", "public"]
    statuses = [cloud.demo.send("GET", f"{path}/file").status_code for path in paths.values()]
    assert statuses == [200, 404, 200, 404]
    cloud.demo.refused(403, "PUT", f"{paths['public']}/tags/mine")
    cloud.demo.refused(400, "GET", f"{IMAGES}?marker={id_in(paths['private'])}")


def test_a_member_uses_a_shared_image_and_lists_it_once_accepted(cloud):
    demo, friend, path = cloud.demo, cloud.stranger, make_image(cloud.demo, name="gift")
    for project_id in (friend.project_id, "another"):
        demo.post(f"{path}/members", member=project_id)
    demo.refused(409, "POST", f"{path}/members", member=friend.project_id)
    assert friend.request("GET", f"{path}/file").content == BLANK
    assert (listed(friend), listed(friend, "member_status=pending")) == ([], ["gift"])
    assert [each["member_id"] for each in friend.get(f"{path}/members")["members"]] == [
        friend.project_id
    ]
    friend.refused(403, "POST", f"{path}/members", member="third")
    own = f"{path}/members/{friend.project_id}"
    demo.refused(403, "PUT", own, status="accepted")
    friend.put(own, status="accepted")
    assert listed(friend) == ["gift"]
    patch(demo, path, {"op": "replace", "path": "/visibility", "value": "private"})
    friend.refused(404, "GET", path)
    demo.remove(path)


def test_lists_filter_and_page_alike_on_both_databases(cloud_on_each_database):
    demo = cloud_on_each_database.demo
    first = make_image(demo, name="a,1", tags=["x", "y"], os_distro="debian")
    cloud_on_each_database.clock.advance(minutes=1)
    make_image(demo, b"tiny", name="b", tags=["x"])
    demo.post(IMAGES, name="c")
    demo.post(IMAGES, name="d", os_hidden=True)
    demo.request("PUT", f"{first}/tags/z z")
    created = demo.get(first)["created_at"]
    for query, names in {
        "": "a,1 b c",
        "os_hidden=true": "d",
        'name=in:"a,1",c': "a,1 c",
        f"id=in:x, {id_in(first).upper()}": "a,1",
        "tag=x&tag=z z": "a,1",
        "os_distro=debian": "a,1",
        "status=queued": "c",
        "size_max=10": "b",
        f"created_at=gt:{created}": "b c",
        f"created_at={created}": "a,1",
    }.items():
        assert listed(demo, query) == names.split(), query
    page = demo.get(IMAGES, limit=2, sort="size:asc")
    rest = demo.get(f"/image{page['next']}")
    assert [each["name"] for each in page["images"] + rest["images"]] == ["c", "b", "a,1"]
    assert "next" not in rest


@pytest.mark.parametrize(
    ("options", "declared", "complaint"),
    [
        (["-b", "base.raw", "-F", "raw", "-u"], "qcow2", "not safe"),
        (["-o", "data_file=outside.raw"], "qcow2", "not safe"),
        ([], "raw", "its data is qcow2"),
    ],
)
def test_an_unsafe_or_mislabelled_image_leaves_nothing(
    cloud, tmp_path, options, declared, complaint
):
    programs.run("qemu-img", "create", "-f", "qcow2", *options, "disk", "1M", cwd=tmp_path)
    image = cloud.demo.post(IMAGES, disk_format=declared, container_format="bare")
    reply = upload(cloud.demo, path := f"{IMAGES}/{image['id']}", (tmp_path / "disk").read_bytes())
    assert (reply.status_code, complaint in reply.text) == (415, True)
    assert cloud.demo.get(path)["status"] == "queued"


def test_an_image_of_no_bytes_is_refused(cloud, tmp_path):
    programs.run("qemu-img", "create", "-f", "qcow2", hollow := tmp_path / "hollow", "0")
    for disk_format, data in (("raw", b""), ("qcow2", b""), ("qcow2", hollow.read_bytes())):
        made = cloud.demo.post(IMAGES, disk_format=disk_format, container_format="bare")
        reply = upload(cloud.demo, path := f"{IMAGES}/{made['id']}", data)
        assert (reply.status_code, "empty" in reply.text) == (415, True)
        assert cloud.demo.get(path)["status"] == "queued"


@pytest.mark.parametrize("creator", [b"qem2", b"win ", b"vbox"])
def test_a_fixed_size_vhd_is_taken_whole_whichever_tool_made_it(cloud, tmp_path, creator):
    raw, vhd = tmp_path / "raw", tmp_path / "fixed, with a comma"
    raw.write_bytes(data := bytes(range(256)) * 4096)
    programs.run("qemu-img", "convert", "-O", "vpc", "-o", "subformat=fixed,force_size", raw, vhd)
    footer = bytearray(vhd.read_bytes()[-512:])
    footer[28:32] = creator
    footer[56:60] = bytes([0, 30, 4, 17])  # The geometry that the format gives, 8 sectors short.
    footer[64:68] = (~sum(footer[:64] + footer[68:]) & 0xFFFFFFFF).to_bytes(4)
    vhd.write_bytes(data + footer)

    image = make_image(cloud.demo, vhd.read_bytes(), disk_format="vhd")
    assert cloud.demo.get(image)["virtual_size"] == len(data)
    disk_images.make_raw(tmp_path / "disk", 0, DiskImage(vhd, "vhd"))
    assert (tmp_path / "disk").read_bytes() == data

    for damaged, cause in ((data[512:] + footer, "truncated"), (data, "its data is raw")):
        made = cloud.demo.post(IMAGES, disk_format="vhd", container_format="bare")
        assert cause in upload(cloud.demo, f"{IMAGES}/{made['id']}", bytes(damaged)).text
