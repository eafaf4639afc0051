"""Domains, projects, users and role assignments."""

from tests.identity.factories import (
    PROJECTS,
)


def test_projects_nest_and_are_disabled_and_deleted_from_the_leaves(cloud):
    admin, line = cloud.admin, ["default"]
    for depth in range(10):
        line.append(admin.post(PROJECTS, project={"name": str(depth), "parent_id": line[-1]})["id"])
    admin.refused(403, "POST", PROJECTS, project={"name": "deep", "parent_id": line[-1]})
    parent, leaf = (f"{PROJECTS}/{each}" for each in line[-2:])
    assert admin.get(parent, subtree_as_ids="")["subtree"] == {line[-1]: None}
    shown = admin.get(f"{PROJECTS}/{line[2]}", parents_as_ids="")
    assert shown["parents"] == {line[1]: {"default": None}}

    admin.refused(403, "PATCH", leaf, project={"parent_id": line[1]})
    admin.refused(403, "PATCH", parent, project={"enabled": False})
    for path in (leaf, parent):
        admin.request("PATCH", path, json={"project": {"enabled": False}})
    admin.refused(403, "PATCH", leaf, project={"enabled": True})
    admin.refused(403, "DELETE", parent)
    for path in (leaf, parent):
        admin.request("DELETE", path)


def test_projects_are_filtered_by_tags(cloud):
    for name, tags in (("both", ["a", "b"]), ("one", ["a"])):
        cloud.admin.post(PROJECTS, project={"name": name, "tags": tags})

    def names(query):
        return [each["name"] for each in cloud.admin.get(f"{PROJECTS}?{query}")["projects"]]

    assert names("tags=a, b") == ["both"]
    assert names("tags-any=a,b") == ["both", "one"]
    assert names("not-tags-any=b") == ["admin", "demo", "one", "service"]
