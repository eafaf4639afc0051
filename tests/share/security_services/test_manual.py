"""The manual's page on security services works as typed."""

import pytest

from skerry.node.credentials import MEMBER_CLOUD
from tests.share.factories import SECURITY_SERVICES, SHARE_NETWORKS
from tests.support import manual
from tests.support.clients import User

_NETWORK = """
openstack network create net
openstack subnet create sub --network net --subnet-range 10.0.0.0/24
password=secret
"""


@pytest.mark.extended
def test_the_commands_end_with_the_renewed_service_in_use(skerry, tmp_path):
    blocks = [x for x in manual.blocks("docs/security-services.md") if x.startswith("openstack")]
    manual.run(skerry, MEMBER_CLOUD, [_NETWORK, *blocks], tmp_path)
    user = User(User.auth_of(skerry.state, MEMBER_CLOUD))
    (network,) = user.get(SHARE_NETWORKS)
    user.wait(f"{SHARE_NETWORKS}/{network['id']}", "active")
    attached = user.get(SECURITY_SERVICES, share_network_id=network["id"])
    assert [each["name"] for each in attached] == ["renewed"]
