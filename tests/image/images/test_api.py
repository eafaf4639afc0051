"""Listing images, and who may see which."""

from tests.image.factories import IMAGES, listed_names, make_image
from tests.support.scenarios import id_in


def test_visibility_decides_who_lists_and_who_uses(cloud):
    paths = {
        each: make_image(cloud.admin, name=each, visibility=each)
        for each in ("community", "private", "public", "shared")
    }
    assert listed_names(cloud.demo) == ["public"]
    assert listed_names(cloud.demo, "visibility=all") == ["community", "public"]
    statuses = [cloud.demo.send("GET", f"{path}/file").status_code for path in paths.values()]
    assert statuses == [200, 404, 200, 404]
    cloud.demo.refused(403, "PUT", f"{paths['public']}/tags/mine")
    cloud.demo.refused(400, "GET", f"{IMAGES}?marker={id_in(paths['private'])}")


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
        assert listed_names(demo, query) == names.split(), query
    page = demo.get(IMAGES, limit=2, sort="size:asc")
    rest = demo.get(f"/image{page['next']}")
    assert [each["name"] for each in page["images"] + rest["images"]] == ["c", "b", "a,1"]
    assert "next" not in rest
