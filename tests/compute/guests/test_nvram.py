"""A server's UEFI variables and TPM state."""

from skerry.compute.tables import SHELVED_NVRAM
from tests.compute.factories import make_server, take
from tests.compute.helpers import new_image


def test_nvram_follows_a_server_and_goes_with_it(cloud, prepared):
    server = make_server(cloud.demo, imageRef=(image_id := new_image(cloud)))
    for action, body in (
        ("resize", {"flavorRef": "1"}),
        ("confirmResize", None),
        ("migrate", None),
        ("confirmResize", None),
        ("rebuild", {"imageRef": image_id}),
        ("shelve", None),
        ("unshelve", None),
        ("shelve", None),
    ):
        take(cloud.admin, server, action, body)
    assert [nvram for _, nvram in prepared] == [{}] + [{"variables": b"its own"}] * 4
    cloud.demo.remove(server)
    with cloud.node.db.read() as tx:
        assert SHELVED_NVRAM.all(tx) == []
