import pytest

from skerry.core.errors import DriverError
from skerry.host import programs
from tests.share import factories as make
from tests.share.directories import USER_PASSWORD, WINDOWS, DomainController
from tests.share.drivers.btrfs.sizes.helpers import df
from tests.share.drivers.btrfs.smb.helpers import notes, versions
from tests.share.file_clients import client_on_network

ALICE, BERTHA = ((f"HEADOFFICE\\{name}", USER_PASSWORD) for name in ("alice", "bertha"))


@pytest.mark.extended
def test_a_version_keeps_the_windows_acl_that_its_file_had(real_cloud, subnet, tmp_path):
    cloud, user, controller = real_cloud, real_cloud.demo, DomainController(tmp_path / "dc")
    with controller.serving(cloud, subnet), client_on_network(cloud, subnet["network_id"]) as host:
        share = make.make_share(user, share_proto="CIFS", **make.secured(user, subnet, WINDOWS))
        export = make.export_of(user, share)
        for name in ("alice", "bertha"):
            make.allow(user, share, name, kind="user")
        for name in ("note", "private"):
            host.write(export, name, "then", ALICE)
        acls = ("smbcacls", "--configfile", "/dev/null", "--user", "%".join(ALICE), export)
        programs.run(*host.enter, *acls, "private", "--set", f"ACL:{ALICE[0]}:ALLOWED/0/FULL")
        make.make_snapshot(user, share)
        host.write(export, "note", "now", ALICE)

        assert (notes(host, export, BERTHA), df(host, export, BERTHA)) == (["then"], (1024, 0))
        (version,) = versions(host, export, ALICE)
        assert host.read(export, f"{version}/private", ALICE) == "then"
        with pytest.raises(DriverError, match="ACCESS_DENIED"):
            host.read(export, f"{version}/private", BERTHA)
