"""The dashboard's pages for routers, floating IPs and security groups."""

from playwright.sync_api import expect

from tests.compute.factories import make_server
from tests.network import factories as networks
from tests.support.scenarios import id_in


def test_a_server_gets_a_floating_ip_through_a_new_router(typist):
    elsewhere, subnet = (
        networks.make_subnet(typist.api, "10.9.0.0/24"),
        networks.make_subnet(typist.api),
    )
    typist.api.put(f"{networks.SUBNETS}/{subnet['id']}", subnet={"name": "office"})
    both = [{"uuid": each["network_id"]} for each in (elsewhere, subnet)]
    server = make_server(typist.api, name="web", networks=both)
    typist.go_to("Routers")
    typist.do("Create router", {"Name": "edge", "External network": "public"})
    typist.do("Connect subnet", {"Subnet": "office"})
    expect(typist.row("office")).to_contain_text("10.0.0.1")
    typist.go_to("Floating IPs")
    floating = f"{networks.FLOATING_IPS}/{typist.do('Allocate floating IP')}"
    typist.do("Associate", {"Server": "web"})
    expect(typist.fact("Fixed address")).to_contain_text("10.0.0.")
    typist.press("web", typist.fact("Server"))
    address = typist.api.get(floating)["floating_ip_address"]
    expect(typist.fact("Addresses")).to_contain_text(address)
    typist.open(f"/floating-ips?q={address}")
    typist.press(address)
    typist.do("Disassociate")
    typist.do("Release")
    typist.api.refused(404, "GET", floating)
    assert typist.api.get(server)["status"] == "ACTIVE"


def test_a_security_group_gets_a_rule_and_a_server(typist):
    subnet = networks.make_subnet(typist.api)
    server = make_server(typist.api, networks=[{"uuid": subnet["network_id"]}])
    typist.go_to("Security groups")
    group = typist.do("Create security group", {"Name": "web"})
    typist.press("Add rule")
    typist.submit("Add rule", {"Ports": "9000-8000"})
    expect(typist.field("Ports").get_by_role("alert")).to_be_visible()
    typist.submit("Add rule", {"Ports": "8000 - 8100", "Address range": "fd00::/64"})
    (rule,) = typist.api.get(networks.RULES, security_group_id=group, direction="ingress")
    assert (rule["port_range_min"], rule["port_range_max"], rule["ethertype"]) == (
        8000,
        8100,
        "IPv6",
    )
    typist.do("Delete rule", within=typist.row("Incoming TCP 8000-8100"))
    expect(typist.row("Incoming")).to_have_count(0)

    typist.open(f"/servers/{id_in(server)}")
    typist.do("Add security group", {"Security group": "web"})
    typist.do(
        "Remove security group", within=typist.row("default", typist.panel("Security groups"))
    )
    assert typist.api.get(server)["security_groups"] == [{"name": "web"}]
