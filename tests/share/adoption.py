"""Helpers for adopting a hand-made file server, through the API or with `skerry adopt`."""

import pytest

from skerry.network.drivers.protocol import Cable
from skerry.node.credentials import ADMIN_CLOUD, MEMBER_CLOUD
from skerry.share.drivers.export_locations import export_path_of
from skerry.share.servers.addresses import PORT_OWNER
from tests.network.factories import PORTS, make_subnet
from tests.share import factories as make
from tests.share.filer import ADDRESS
from tests.support.clients import User
from tests.support.scenarios import id_in


def users(skerry):
    return [User(User.auth_of(skerry.state, name)) for name in (MEMBER_CLOUD, ADMIN_CLOUD)]


def cat(skerry, path, ip="10.0.0.50"):
    url = f"nfs://{ADDRESS}{path}?version=4"
    return skerry.run("net", "exec", "net", "--ip", ip, "--", "nfs-cat", url)


def plug_in(filer, skerry, **how):
    """Start the hand-made server, and return the subnet on which it runs."""
    user, _ = users(skerry)
    make.make_share_network(user, subnet := make_subnet(user))
    skerry.run("net", "link", "net", filer.name)
    filer.serve(**how)
    return subnet


# For a test that makes its Ganesha's configuration unreadable.
alone = pytest.mark.parametrize("filer", ["alone"], indirect=True)


class AdoptedFiler:
    def __init__(self, cloud, filer, add_client, names, **how):
        self._admin, user = cloud.admin, cloud.demo
        share_network_id = make.make_share_network(user, subnet := make_subnet(user))
        network_id = subnet["network_id"]
        cloud.node.network.backend.usable().connect(Cable(filer.name, network_id), 1500)
        filer.serve(**how)
        place = {"network_id": network_id, "fixed_ips": [{"ip_address": ADDRESS}]}
        owner = {"device_owner": PORT_OWNER, "project_id": user.project_id}
        cloud.admin.post(PORTS, port=place | owner)
        body = {"host": "skerry@alpha", "identifier": filer.name}
        body["share_network_id"] = share_network_id
        self.share_network_id = share_network_id
        self.server = make.manage(cloud.admin, make.SHARE_SERVERS, body)
        self._cloud, self._project_id, self.network_id = cloud, user.project_id, network_id
        self.client = add_client(network_id, "10.0.0.50")
        self.shares = {name: self.manage(name) for name in names}

    def manage(self, name, protocol="NFS", **options):
        body = {
            "service_host": "skerry@alpha#pool1",
            "protocol": protocol,
            "export_path": export_path_of(ADDRESS, protocol, name),
            "share_type": "isolated",
            "share_server_id": id_in(self.server),
            "project_id": self._project_id,
            "driver_options": options,
        }
        return make.manage(self._admin, make.SHARES, body)

    def restart(self, meanwhile=lambda: None):
        """Stop the share servers as `skerry down` does, and have Skerry start them again."""
        node = self._cloud.node
        (shares,) = [each for each in node.service_hooks if each.service is node.shares]
        shares.shut_down()
        meanwhile()
        self._cloud.restart()

    def rule(self, name):
        (rule,) = self._admin.get(make.RULES, share_id=id_in(self.shares[name]))
        return rule

    def access(self, name):
        return self.client.access(f"{ADDRESS}:/{name}")

    def note(self, name):
        return self.client.read(f"{ADDRESS}:/{name}", "note")
