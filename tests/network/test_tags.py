"""Tags, and their filters, on each kind of resource."""

import pytest

from tests.network import factories as make
from tests.network.factories import FLOATING_IPS, GROUPS, NETWORKS, PORTS, ROUTERS, SUBNETS


def maker(user, path):
    """Return a function that creates one more resource at this path."""
    network_id, cidrs = make.make_subnet(user)["network_id"], iter(range(1, 9))
    key, fields = {
        NETWORKS: ("network", dict),
        ROUTERS: ("router", dict),
        GROUPS: ("security_group", dict),
        PORTS: ("port", lambda: {"network_id": network_id}),
        SUBNETS: ("subnet", lambda: {"network_id": network_id, "cidr": f"10.{next(cidrs)}.0.0/24"}),
        FLOATING_IPS: (
            "floatingip",
            lambda: {"floating_network_id": make.public_subnet(user)["network_id"]},
        ),
    }[path]
    return lambda **more: user.post(path, **{key: fields() | more})


@pytest.mark.parametrize("path", [NETWORKS, SUBNETS, PORTS, ROUTERS, FLOATING_IPS, GROUPS])
def test_the_four_filters(cloud, path):
    demo, create = cloud.demo, maker(cloud.demo, path)
    for name, tags in {"both": ["a", "b"], "one": ["a"], "other": ["ab"]}.items():
        assert create(description=name, tags=tags)["tags"] == tags

    def found(query):
        return [each["description"] for each in demo.get(f"{path}?{query}") if each["tags"]]

    assert found("tags=a,b") == ["both"]
    assert found("tags=a&tags=b") == ["both"]
    assert found("tags-any=b,ab") == ["both", "other"]
    assert found("not-tags=a,b") == ["one", "other"]
    assert found("tags=%20a") == []  # A space is part of a tag.
    assert found("not-tags-any=a,b") == ["other"]
    assert demo.get(path, tags="unused") == []


def test_tags_are_added_replaced_and_removed(cloud):
    demo = cloud.demo
    network = f"{NETWORKS}/{demo.post(NETWORKS, network={})['id']}"
    tags = f"{network}/tags"
    assert demo.send("PUT", f"{tags}/a").status_code == 201
    assert demo.send("GET", f"{tags}/a").status_code == 204
    demo.post(tags, tags=["c", "b"])
    demo.request("DELETE", f"{tags}/b")
    assert demo.get(network)["tags"] == ["a", "c"]
    assert "Tag b" in demo.refused(404, "DELETE", f"{tags}/b")
    assert "255" in demo.refused(400, "PUT", f"{tags}/{'x' * 256}")
    demo.put(tags, tags=list(map(str, range(50))))
    assert "at most 50" in demo.refused(400, "PUT", f"{tags}/more")
    cloud.stranger.refused(404, "GET", tags)
    demo.refused(403, "PUT", f"{NETWORKS}/{make.public_subnet(demo)['network_id']}/tags/mine")
    demo.request("DELETE", tags)
    assert demo.get(network)["tags"] == []
