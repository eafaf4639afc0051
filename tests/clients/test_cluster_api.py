"""The calls with which Cluster API's provider builds a cluster, as read from its source."""

from tests.clients.gophercloud import Service
from tests.image.factories import make_image
from tests.support.scenarios import id_in

TAGS = ["cluster-one", "k8s"]


def provide(neutron, collection, key, **fields):
    """Look for a resource by its name, make it, and tag it. Then only it has the tags."""
    path, name = f"/{collection}", fields.get("name")
    assert not name or neutron.ids(path, name=name) == []
    made = neutron.create(path, key, description="Created by cluster-api", **fields)
    assert sorted(neutron("PUT", f"{path}/{made['id']}/tags", {"tags": TAGS})) == TAGS
    assert neutron.ids(path, tags=",".join(TAGS)) == [made["id"]]
    return made


def build_network(neutron):
    assert "standard-attr-tag" in [each["alias"] for each in neutron("GET", "/extensions")]
    (public,) = neutron.ids("/networks", **{"router:external": "true"})
    network = provide(neutron, "networks", "network", name="one", admin_state_up=True)["id"]
    fields = {"network_id": network, "cidr": "10.6.0.0/24"}
    assert neutron.ids("/subnets", **fields) == []
    subnet = provide(
        neutron,
        "subnets",
        "subnet",
        name="one",
        ip_version=4,
        dns_nameservers=["10.6.0.9"],
        **fields,
    )["id"]
    router = provide(
        neutron, "routers", "router", name="one", external_gateway_info={"network_id": public}
    )["id"]
    neutron("PUT", f"/routers/{router}/add_router_interface", {"subnet_id": subnet})
    owners = ["network:router_interface", "network:ha_router_replicated_interface"]
    assert len(neutron.ids("/ports", network_id=network, device_owner=owners)) == 1
    group = provide(neutron, "security-groups", "security_group", name="one-controlplane")["id"]
    rule = {"direction": "ingress", "ethertype": "IPv4", "security_group_id": group}
    for more in (
        {"protocol": "tcp", "port_range_min": 6443, "port_range_max": 6443},
        {"protocol": "4", "remote_group_id": group},
    ):
        neutron.create("/security-group-rules", "security_group_rule", **rule, **more)
    fixed = {
        "network_id": network,
        "fixed_ips": [{"subnet_id": subnet}],
        "security_groups": [group],
    }
    pairs = [{"ip_address": "10.6.0.200"}]
    return public, provide(
        neutron, "ports", "port", name="machine-0", allowed_address_pairs=pairs, **fixed
    )


def test_a_machine_is_built_found_and_removed(cloud):
    user = cloud.demo
    neutron, cinder, nova = (
        Service(user, "network"),
        Service(user, "volume"),
        Service(user, "compute", "2.38"),
    )
    public, port = build_network(neutron)
    make_image(user, name="node", tags=["k8s"])
    (image,) = Service(user, "image").ids("/images", name="node", tag="k8s")
    assert any(each["zoneState"]["available"] for each in nova("GET", "/os-availability-zone"))
    flavor = next(each for each in nova("GET", "/flavors/detail") if each["name"] == "m1.tiny")

    assert cinder.ids("/volumes/detail", name="machine-root", project_id=user.project_id) == []
    root = cinder.create("/volumes", "volume", name="machine-root", size=1, imageRef=image)["id"]
    cinder.wait(f"/volumes/{root}", "available")
    disks = [
        {"source_type": "volume", "destination_type": "volume", "uuid": root, "boot_index": 0},
        {
            "source_type": "blank",
            "destination_type": "volume",
            "volume_size": 1,
            "boot_index": -1,
            "tag": "etcd",
        },
    ]
    made = nova.at("2.53").create(
        "/servers",
        "server",
        name="machine",
        imageRef="",
        flavorRef=flavor["id"],
        networks=[{"port": port["id"]}],
        user_data="I2Nsb3VkLWNvbmZpZwo=",
        tags=TAGS,
        config_drive=False,
        block_device_mapping_v2=[each | {"delete_on_termination": True} for each in disks],
    )
    nova.wait(server := f"/servers/{made['id']}", "ACTIVE")
    assert nova.ids("/servers/detail", name="^machine$") == [id_in(server)]
    address = f"ip_address={port['fixed_ips'][0]['ip_address']}"
    assert neutron.ids("/ports", device_id=made["id"], fixed_ips=address, limit=1) == [port["id"]]
    floating = provide(neutron, "floatingips", "floatingip", floating_network_id=public)
    neutron("PUT", f"/floatingips/{floating['id']}", {"floatingip": {"port_id": port["id"]}})
    assert neutron.ids("/floatingips", port_id=port["id"]) == [floating["id"]]
    assert [each["port_id"] for each in nova("GET", f"{server}/os-interface")] == [port["id"]]

    nova.remove(server)
    cloud.settle()
    neutron.remove(f"/ports/{port['id']}")
    assert cinder.ids("/volumes/detail") == []
