"""Changing and deleting share networks that have servers."""

from concurrent.futures import ThreadPoolExecutor

from tests.network.factories import SUBNETS, make_subnet
from tests.share import factories as make
from tests.share.factories import SHARE_NETWORKS


def test_deleting_a_share_network_frees_its_ports_before_it_is_gone(cloud):
    user = cloud.demo
    fields = make.isolated(user, subnet := make_subnet(user))
    shares = [make.make_share(user, **fields, availability_zone="az1") for _ in range(2)]
    with ThreadPoolExecutor(2) as threads:
        list(threads.map(user.remove, shares))
    user.remove(f"{SHARE_NETWORKS}/{fields['share_network_id']}")
    user.remove(f"{SUBNETS}/{subnet['id']}")
