"""A share can be exported under a name that people type."""

import pytest

from skerry.core.errors import Refusal
from skerry.core.table import new_id
from skerry.share.drivers.protocol import Server, Share
from skerry.share.drivers.rebuild import ExpectedExport, ExpectedServer, ExpectedShare
from tests.share.drivers import test_contract
from tests.support.scenarios import id_in

backends, driver, server = test_contract.backends, test_contract.driver, test_contract.server


@pytest.mark.parametrize(
    ("protocol", "path"), [("NFS", "10.0.0.2:/Team"), ("CIFS", r"\\10.0.0.2\Team")]
)
def test_the_name_is_the_exports_and_outlasts_a_damaged_ledger(
    state_dir, driver, server, protocol, path
):
    first = Share(new_id(), "pool1", protocol, 1, "Team")
    served = test_contract.twice(driver.create_share, first, None, server)
    assert (served.export_paths, served.location) == ([path], f"shares/share-{first.id}")
    for name in ("team", "homes", "a/b", "a]\nb", "", ".."):
        with pytest.raises(Refusal, match=r"already has|cannot have"):
            driver.create_share(Share(new_id(), "pool1", "NFS", 1, name), None, server)

    driver.unmanage(first, server)
    again = Share(new_id(), "pool1", protocol, 1)
    driver.manage_existing(again, path, {}, server)
    (file,) = state_dir.glob("shares/*/ledger/ledger.db")
    file.write_bytes(b"")
    shares = [ExpectedShare(again, ExpectedExport(path, []), [], [], False, False)]
    assert driver.rebuild(lambda: [ExpectedServer(server, "", None, shares)])
    assert driver.create_share(again, None, server) == served
    driver.delete_share(again, server)


def test_an_export_that_is_not_managed_keeps_its_name(adopt, real_cloud):
    adopted = adopt()
    server = Server(id_in(adopted.server), real_cloud.admin.get(adopted.server)["identifier"])
    driver = real_cloud.node.shares.backend("alpha").driver
    for name in ("scans", "office"):
        with pytest.raises(Refusal, match="already has"):
            driver.create_share(Share(new_id(), "pool1", "NFS", 1, name), None, server)
    assert adopted.note("scans") == "scans"
