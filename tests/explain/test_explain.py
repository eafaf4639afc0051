"""Explanations of the scheduler's decisions and of operations."""

import re
from datetime import timedelta

import pytest

from skerry.cli.client import until
from skerry.core import counters, events
from skerry.core.table import TABLES
from skerry.explain import decisions, timeline
from skerry.node.periodic import prune
from tests.compute import factories as compute
from tests.image.factories import make_image
from tests.network.factories import make_subnet
from tests.share import factories as shares
from tests.support.scenarios import id_in
from tests.volume import factories as volumes

EXPLAIN = "/skerry/v1/explain"
SMALL_BETA = pytest.mark.settings(
    "volume.backends.beta.capacity_gib=12", "volume.backends.beta.max_over_subscription_ratio=1"
)


def explain(user, path):
    return user.get(f"{EXPLAIN}/{id_in(path)}")


def chosen(explanation):
    return [attempt["chosen"] for attempt in explanation["attempts"]]


def steps(user, path, count):
    """The engine stores a step just after the step's own commit."""
    return until(
        lambda: len(found := explain(user, path)["operations"][-1]["steps"]) >= count and found,
        "the steps",
    )


@SMALL_BETA
def test_each_candidate_has_its_filter_and_figures_or_its_weights(cloud_on_each_database):
    cloud = cloud_on_each_database
    volume = volumes.make_volume(cloud.demo, size=50, imageRef=id_in(make_image(cloud.demo)))
    told = explain(cloud.admin, volume)
    ((best, other),) = [attempt["candidates"] for attempt in told["attempts"]]
    assert (best["name"], best["weights"]) == ("alpha#pool1", {"CapacityWeigher": 200000})
    assert (other["name"], other["removed_by"]) == ("beta#pool1", "CapacityFilter")
    assert other["detail"] == "needs 50 GiB, has 12"
    assert told["attempts"][0]["summary"] == (
        "Skerry chose alpha#pool1 in zone az1: it was the only pool that fit. "
        "Ruled out: beta#pool1 (has no room for 50 GiB)."
    )
    assert told["image_route"] == volumes.extras(cloud.demo, volume)["image_route"] is not None
    assert [(run["name"], run["outcome"]) for run in told["operations"]] == [
        ("volume.create", "succeeded")
    ]


def test_a_retry_shows_each_attempt_and_each_step_with_its_time(cloud):
    cloud.fault("volume.create", backend="alpha", delay=0.2)
    volume = volumes.make_volume(cloud.demo)
    first, *_ = steps(cloud.admin, volume, 3)
    assert (first["name"], first["failure"]) == (
        "provision",
        "An injected fault failed volume.create.",
    )
    told = explain(cloud.admin, volume)
    assert 0.2 <= first["seconds"] <= told["operations"][0]["seconds"]
    assert chosen(told) == ["alpha#pool1", "beta#pool1"]
    assert told["attempts"][1]["candidates"][1]["removed_by"] == "RetryFilter"


def test_a_tenant_gets_reasons_and_no_back_ends(cloud):
    kind = volumes.make_type(cloud, volume_backend_name="beta")
    volume = volumes.request_volume(cloud.demo, volume_type=kind, availability_zone="az1")
    told = explain(cloud.demo, volume)
    assert [each["reason"] for each in told["attempts"][0]["candidates"]] == [
        "does not offer volume_backend_name=(hidden)",
        "not in zone az1",
    ]
    assert told["operations"][0]["failure"].startswith("No valid host")
    placed = [
        explain(cloud.demo, make(cloud.demo)) for make in (shares.make_share, compute.make_server)
    ]
    assert re.fullmatch(r"pool \d, host \d", ", ".join(chosen(each)[0] for each in placed))
    assert not re.search(r"alpha|beta|gamma|delta|host\d|detail|Weigher", str([told, placed]))
    cloud.stranger.refused(404, "GET", f"{EXPLAIN}/{id_in(volume)}")


def test_the_summary_says_what_decided_between_those_that_fit(cloud):
    def summary(**fields):
        told = explain(cloud.admin, volumes.request_volume(cloud.demo, **fields))
        return told["attempts"][0]["summary"]

    assert summary().endswith("it was the first of those that tied for the best score.")
    assert summary() == (
        "Skerry chose beta#pool1 in zone az2: of the 2 pools that fit, it had the most room."
    )
    assert summary(volume_type=volumes.make_type(cloud, speed="high")) == (
        "No pool fit. Ruled out: alpha#pool1 and beta#pool1 (does not offer speed=high)."
    )


def test_a_tenant_has_one_name_for_each_pool(cloud):
    names = {
        (
            zone,
            *chosen(explain(cloud.demo, volumes.make_volume(cloud.demo, availability_zone=zone))),
        )
        for zone in ("az1", "az2", "az1", "az2")
    }
    assert sorted(name for _, name in names) == ["pool 1", "pool 2"]


def test_a_share_is_explained_by_the_instance_that_is_active(cloud):
    share = shares.make_replicated(cloud)
    first = shares.active_replica(cloud.demo, share)
    second = shares.make_replica(cloud.demo, share)
    assert chosen(explain(cloud.admin, share)) == ["gamma#pool1"]
    assert "already holds a replica" in str(explain(cloud.demo, second)["attempts"])
    cloud.demo.act(second, "promote")
    cloud.settle()
    found = [chosen(explain(cloud.admin, each)) for each in (share, second, first)]
    assert found == [["delta#pool1"], ["delta#pool1"], ["gamma#pool1"]]


def test_a_server_has_its_moves_and_its_shutdowns(cloud):
    server = compute.make_server(cloud.demo)
    compute.take(cloud.admin, server, "migrate", {"shutdown_type": "HARD"})
    told = explain(cloud.admin, server)
    assert chosen(told) == ["host1", "host2"]
    assert [(each["outcome"], each["reason"]) for each in told["shutdowns"]] == [("forced", "hard")]


def test_an_operation_is_running_until_another_supersedes_it(cloud):
    share = shares.make_share(cloud.demo)
    with cloud.paused():
        cloud.demo.act(share, "extend", {"new_size": 2})
        assert explain(cloud.demo, share)["operations"][-1]["outcome"] == "running"
        assert cloud.demo.get("/skerry/v1/status")["operations"][0]["name"] == "share.extend"
        assert cloud.stranger.get("/skerry/v1/status")["operations"] == []
        cloud.admin.act(share, "reset_status", {"status": "error"})
        assert explain(cloud.demo, share)["operations"][-1]["outcome"] == "superseded"


def test_the_record_is_bounded_in_size_and_age(cloud_on_each_database):
    cloud = cloud_on_each_database
    made = [volumes.make_volume(cloud.demo) for _ in range(3)]
    for size in range(2, 9):
        cloud.demo.act(made[2], "os-extend", {"new_size": size})
        cloud.settle()
    names = [run["name"] for run in explain(cloud.demo, made[2])["operations"]]
    assert names == ["volume.create", *["volume.extend"] * timeline.MAX_ALIKE]
    with cloud.node.db.write() as tx:
        decisions.prune(tx, tx.now - timedelta(days=1), keep=2)
    assert [len(explain(cloud.demo, each)["attempts"]) for each in made] == [0, 1, 1]
    cloud.clock.advance(days=8)
    prune(cloud.node)
    del cloud.demo  # Its token has expired.
    told = explain(cloud.demo, made[2])
    assert (told["attempts"], told["operations"]) == ([], [])


def test_a_dry_run_foretells_the_place_and_leaves_nothing(cloud_on_each_database):
    cloud = cloud_on_each_database
    admin, image, subnet = cloud.admin, make_image(cloud.admin), make_subnet(cloud.admin)
    server = {"name": "s", "flavorRef": "84", "imageRef": id_in(image), "availability_zone": "az2"}
    requests = {
        "volume": ({"size": 1}, "alpha#pool1"),
        "share": (
            {"size": 1, "share_proto": "NFS"} | shares.isolated(admin, subnet),
            "alpha#pool1",
        ),
        "replica": ({"share_id": id_in(shares.make_replicated(cloud))}, "delta#pool1"),
        "server": (server | {"networks": [{"uuid": subnet["network_id"]}]}, "host2"),
    }

    def rows():
        with cloud.node.db.read() as tx:
            return [table.all(tx) for table in TABLES], events.latest(tx, 1), counters.read(tx)

    cloud.settle()
    before = rows()
    for kind, (request, place) in requests.items():
        told = admin.post(EXPLAIN, **{kind: request})
        assert (chosen(told), told["fault"]) == ([place], None)
    assert rows() == before


@SMALL_BETA
def test_a_dry_run_says_why_a_request_would_fail(cloud):
    partner = id_in(volumes.make_volume(cloud.demo, availability_zone="az1"))
    told = cloud.demo.post(
        EXPLAIN, volume={"size": 50}, scheduler_hints={"different_host": partner}
    )
    assert chosen(told) == [None]
    assert "has no room for 50 GiB" in told["fault"]
    assert "Quota exceeded" in cloud.demo.post(EXPLAIN, volume={"size": 5000})["fault"]
    assert cloud.demo.get("/skerry/v1/messages") == []


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ({"flavor": {}}, "exactly one of"),
        ({"volume": {"size": 1}, "share": {}}, "exactly one of"),
        ({"volume": []}, "'volume'"),
        ({"volume": {"size": 1, "zone": "az1"}}, "no field 'zone'"),
        ({"volume": {"size": 1, "availability_zone": "az9"}}, "az9"),
    ],
)
def test_a_malformed_dry_run_is_refused(cloud, body, cause):
    assert cause in cloud.demo.refused(400, "POST", EXPLAIN, **body)
