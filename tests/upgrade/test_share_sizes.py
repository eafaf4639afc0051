"""Shares that the release made come to behave like disks."""

import pytest

from skerry.cli import loading
from skerry.cli.demo.process import SkerryProcess
from skerry.network.local_ports.exec import exec_namespace
from skerry.node.credentials import ADMIN_CLOUD
from tests.share import factories as make
from tests.share.drivers.btrfs.helpers import write_file
from tests.share.drivers.btrfs.sizes.helpers import df, overwrite, settles_at_its_size
from tests.share.drivers.btrfs.smb.helpers import notes
from tests.share.file_clients import FileClient
from tests.support.clients import User

pytestmark = [pytest.mark.extended, pytest.mark.root]


def test_they_are_overwritten_at_once_and_gain_the_rest_at_a_restart(release, state_dir):
    skerry = SkerryProcess(state_dir)
    try:
        with release.installed_for(skerry):
            skerry.start()
        user = User(User.auth_of(skerry.state, ADMIN_CLOUD))
        shares = [make.make_share(user, share_proto=each) for each in ("NFS", "CIFS")]
        nfs, smb = exports = [make.export_of(user, each) for each in shares]
        on_nfs, on_smb = (next(state_dir.glob(f"**/shares/share-{e[-36:]}")) for e in exports)
        write_file(on_nfs / "data", 0.95)
        (on_smb / "note").write_text("then")
        for each in shares:
            make.allow(user, each, "0.0.0.0/0")
            make.make_snapshot(user, each)
        skerry.stop()
        skerry.start()  # Now it runs this checkout's code.

        overwrite(on_nfs / "data", 200, 16)
        settles_at_its_size(on_nfs)
        with loading.existing(state_dir) as cloud:
            with exec_namespace(cloud.network, "public", None) as namespace:
                make.allow(user, shares[1], "192.0.2.1")
                host = FileClient(namespace)
                assert (df(host, smb), notes(host, smb)) == ((1024, 0), ["then"])
            skerry.stop()
            skerry.run("down")
            skerry.start()
            with exec_namespace(cloud.network, "public", None) as namespace:
                size, used = df(FileClient(namespace), nfs)
        assert (size, used) == (1024, pytest.approx(975, abs=3))
        (config,) = state_dir.glob("shares/*/servers/*/nfs/ganesha.conf")
        assert "Graceless" not in config.read_text()
        assert "Findings: none" in skerry.run("check")
    finally:
        skerry.stop()
