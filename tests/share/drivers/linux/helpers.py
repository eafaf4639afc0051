"""Managing what a test has put on a machine, through the driver or through the API."""

from skerry.core.table import new_id
from skerry.share.drivers.protocol import Granted, Rule, Share
from tests.share import factories as make
from tests.share.machine import ADDRESS, HOST
from tests.support.scenarios import id_in


def export_path(name):
    """An NFS export is named by its directory, and an SMB share by its name."""
    return f"{ADDRESS}:{name}" if name.startswith("/") else f"\\\\{ADDRESS}\\{name}"


def protocol_of(name):
    return "NFS" if name.startswith("/") else "CIFS"


class DrivenMachine:
    """The driver of a back end without share servers."""

    def __init__(self, driver):
        self.driver = driver

    def found(self):
        return {each.export_path: each for each in self.driver.examine_server(HOST)[1]}

    def manage(self, name, **options):
        share = Share(new_id(), "pool1", protocol_of(name), 0)
        served = self.driver.manage_existing(share, export_path(name), options, None)
        return share._replace(size_gib=served.size_gib)

    def create(self, protocol="NFS", **fields):
        """Return a new share and its directory."""
        share = Share(new_id(), "pool1", protocol, 1)._replace(**fields)
        return share, self.driver.create_share(share, None, None).location

    def allow(self, share, to, level="rw", kind="ip"):
        self.driver.allow(share.id, Granted(Rule(kind, to, level), None), None)

    def deny(self, share, to, level="rw", kind="ip"):
        self.driver.deny(share.id, Rule(kind, to, level), None)

    def problems(self):
        return [item.kind for item in self.driver.inventory() if item.problem]


class Office:
    """A cloud that has managed the machine as a share server."""

    def __init__(self, cloud):
        self.cloud, self.admin = cloud, cloud.admin
        self.network_id = self.admin.post(make.SHARE_NETWORKS, share_network={})["id"]
        body = {"host": "skerry@office", "identifier": HOST, "share_network_id": self.network_id}
        self.server = make.manage(self.admin, make.SHARE_SERVERS, body)

    def body(self, name, **fields):
        return {
            "service_host": "skerry@office#pool1",
            "protocol": protocol_of(name),
            "export_path": export_path(name),
            "share_type": "isolated",
            "share_server_id": id_in(self.server),
        } | fields

    def manage(self, name, **fields):
        return make.manage(self.admin, make.SHARES, self.body(name, **fields))

    def request_share(self, **fields):
        usual = {"share_type": "isolated", "share_network_id": self.network_id}
        return make.request_share(self.admin, **usual | fields)

    def rules(self, share):
        found = self.admin.get(make.RULES, share_id=id_in(share))
        return {each["access_to"]: each for each in found}
