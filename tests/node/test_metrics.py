"""The metrics, and who may read them."""

import pytest
from prometheus_client.parser import text_string_to_metric_families

from tests.compute import factories as compute
from tests.share import factories as shares
from tests.support.scenarios import id_in
from tests.volume import factories as volumes

TOKEN = "a-long-scrape-token"


def scrape(cloud):
    """Return a function that adds up the samples of a name which have certain labels."""
    families = text_string_to_metric_families(cloud.admin.request("GET", "/metrics").text)
    samples = [sample for family in families for sample in family.samples]
    return lambda name, **labels: sum(
        each.value
        for each in samples
        if each.name == f"skerry_{name}" and labels.items() <= each.labels.items()
    )


@pytest.mark.settings(f"metrics_token={TOKEN}")
def test_only_an_administrator_or_the_scrape_token_may_read(cloud):
    def status(bearer):
        headers = {"X-Auth-Token": "", "Authorization": f"Bearer {bearer}".encode()}
        return cloud.demo.http.get("/metrics", headers=headers).status_code

    admin, member = (user.http.headers["X-Auth-Token"] for user in (cloud.admin, cloud.demo))
    assert list(map(status, (TOKEN, admin, member, TOKEN[:-1], ""))) == [200, 200, 403, 401, 401]
    assert cloud.demo.http.get(volumes.VOLUMES, headers={"X-Auth-Token": TOKEN}).status_code == 401


def test_without_a_scrape_token_an_empty_one_opens_nothing(cloud):
    assert cloud.demo.http.get("/metrics", headers={"X-Auth-Token": ""}).status_code == 401


@pytest.mark.settings("volume.backends.alpha.reserved_percentage=10")
def test_requests_operations_and_capacity(cloud):
    cloud.fault("volume.create", delay=0.3, fail=False, times=1)
    volumes.make_volume(cloud.demo, size=7, availability_zone="az1")
    cloud.fault("volume.create")
    volumes.request_volume(cloud.demo)
    cloud.settle()
    scrape(cloud)  # Nothing is counted twice.
    total, create = scrape(cloud), {"operation": "volume.create"}
    assert total("requests_total", service="volume", method="POST", status="202") == 2
    assert total("request_seconds_count", service="volume") == total(
        "requests_total", service="volume"
    )
    assert total("operation_seconds_count", **create) == 2
    assert total("operation_seconds_sum", **create) >= 0.3
    assert total("operation_failures_total", **create) == 1
    pool = {"service": "volume", "pool": "alpha#pool1"}
    figures = [total("pool_capacity", figure=each, **pool) for each in ("provisioned", "reserved")]
    assert figures == [7, 1000]


def test_replica_lag_and_forced_shutdowns(cloud):
    replica = shares.make_replica(cloud.demo, shares.make_replicated(cloud))
    server = compute.make_server(cloud.demo)
    for action, body in (
        ("os-stop", None),
        ("os-start", None),
        ("os-stop", {"shutdown_type": "HARD"}),
    ):
        compute.take(cloud.demo, server, action, body)
    cloud.demo.remove(server)
    cloud.clock.advance(seconds=1000)
    total = scrape(cloud)
    assert total("forced_shutdowns_total") == total("forced_shutdowns_total", reason="hard") == 1
    assert 1000 <= total("replica_lag_seconds", replica_id=id_in(replica)) < 1200
