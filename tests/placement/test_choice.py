"""Choosing a candidate with filters and weighers."""

import pytest

from skerry.core.errors import Invalid, NoValidHost, Unavailable
from skerry.placement import enabled_filters, extra_specs
from skerry.placement.capacity import Space
from skerry.placement.scheduler import Candidate, Demand, choose, evaluate

OFFERED = {"fast": True, "disks": 4, "protocol": "iSCSI", "tiers": ["gold", "tin"], "a": {"b": 1}}
PLUGIN = """
from skerry.placement.filters import Objection

def no_b(candidate, demand):
    return Objection("is unlucky", "is named b") if candidate.name == "b" else None

def by_name(candidate, demand):
    return ord(candidate.name)
"""


def pool(name, room=100, zone="az1", provisioned=0, outage=None, **capabilities):
    space = Space(room + provisioned, room, provisioned)
    return Candidate(name, zone, {"GiB": space}, capabilities, outage)


def test_the_verdict_gives_each_candidates_filter_and_figures_or_its_weights():
    candidates = [
        pool("far", zone="az2"),
        pool("small", 12, fast=True),
        pool("slow", fast=False),
        pool("tried", fast=True),
        pool("shunned", fast=True),
        pool("broken", outage="It needs root.", fast=True),
        pool("good", 60, fast=True),
        pool("best", 90, fast=True),
    ]
    demand = Demand({"GiB": 50}, ["az1"], {"fast": "<is> True"}, ["tried"], {"shunned": "a hint"})
    best, good, *removed = evaluate(candidates, demand)
    assert (best.candidate.name, best.weights, best.score) == ("best", {"CapacityWeigher": 90}, 1)
    assert (good.candidate.name, good.weights, good.score) == ("good", {"CapacityWeigher": 60}, 0)
    assert [(v.candidate.name, v.removed_by, v.objection.detail) for v in removed] == [
        ("far", "AvailabilityZoneFilter", "needs zone az1, is in az2"),
        ("small", "CapacityFilter", "needs 50 GiB, has 12"),
        ("slow", "CapabilitiesFilter", "needs fast=<is> True, has False"),
        ("tried", "RetryFilter", "failed an earlier attempt"),
        ("shunned", "VetoFilter", "a hint"),
        ("broken", "OutageFilter", "It needs root."),
    ]
    assert choose(candidates, demand).name == "best"
    assert choose(candidates, demand, prefer="good").name == "good"
    assert choose(candidates, demand, prefer="small").name == "best"


def test_a_refusal_counts_the_reasons_and_names_no_back_end():
    candidates = [pool("alpha", 1), pool("beta", 2), pool("gamma", zone="az2")]
    with pytest.raises(NoValidHost) as refusal:
        choose(candidates, Demand({"GiB": 5}, ["az1"]))
    assert str(refusal.value).endswith("out: has no room for 5 GiB (2); not in zone az1 (1).")


def test_an_outage_is_the_answer_when_it_takes_every_suitable_candidate():
    candidates = [pool("alpha", outage="It needs root."), pool("beta", 1, zone="az2")]
    with pytest.raises(Unavailable, match="It needs root"):
        choose(candidates, Demand({"GiB": 5}, ["az1"]))
    with pytest.raises(NoValidHost, match="cannot run"):
        choose(candidates, Demand({"GiB": 5}))


def test_a_thick_demand_is_not_judged_by_the_ratio():
    candidates = [Candidate("alpha", "az1", {"GiB": Space(100, 10, 0, ratio=20)})]
    assert choose(candidates, Demand({"GiB": 50})).name == "alpha"
    with pytest.raises(NoValidHost):
        choose(candidates, Demand({"GiB": 50}, thick=True))


def test_the_policy_says_what_runs():
    candidates = [pool("roomy", 90, provisioned=50), pool("idle", 20), pool("far", 99, "az2", 60)]
    demand = Demand({"GiB": 1}, ["az1"])
    spreading = enabled_filters.load(["AvailabilityZoneFilter"], ["AllocatedCapacityWeigher"])
    assert choose(candidates, demand).name == "roomy"
    assert choose(candidates, demand, policy=spreading).name == "idle"
    assert (
        choose(candidates, demand, policy=enabled_filters.load([], ["CapacityWeigher"])).name
        == "far"
    )


def test_filters_and_weighers_are_found_by_entry_point(tmp_path, monkeypatch):
    (tmp_path / "site_policy.py").write_text(PLUGIN)
    (info := tmp_path / "site_policy-1.dist-info").mkdir()
    (info / "METADATA").write_text("Name: site-policy\nVersion: 1\n")
    (info / "entry_points.txt").write_text(
        "[skerry.scheduler_filters]\nNoB = site_policy:no_b\n"
        "[skerry.scheduler_weighers]\nByName = site_policy:by_name\n"
    )
    monkeypatch.syspath_prepend(tmp_path)
    own = enabled_filters.load(["NoB"], ["ByName"])
    verdicts = evaluate([pool("a"), pool("b"), pool("c", 1)], Demand({"GiB": 1}), policy=own)
    found = [(verdict.candidate.name, verdict.removed_by) for verdict in verdicts]
    assert found == [("c", None), ("a", None), ("b", "NoB")]
    with pytest.raises(Invalid, match=r"'NoC' is not installed.*CapacityFilter, NoB"):
        enabled_filters.load(["NoC"], [])


@pytest.mark.parametrize(
    ("key", "met", "unmet"),
    [
        ("fast", "<is> True", "<is> False"),
        ("fast", "true", "fast"),
        ("capabilities:fast", "<is> True", "False"),
        ("capabilities:a:b", "1", "2"),
        ("disks", "= 3", "= 5"),
        ("disks", "== 4.0", "== 3"),
        ("disks", "!= 3", "!= 4"),
        ("disks", ">= 4", ">= many"),
        ("disks", "<= 4", "<= 3"),
        ("protocol", "iSCSI", "iscsi"),
        ("protocol", "s== iSCSI", "s== NBD"),
        ("protocol", "s!= NBD", "s!= iSCSI"),
        ("protocol", "s< j", "s< iSCSI"),
        ("protocol", "s<= iSCSI", "s<= a"),
        ("protocol", "s> a", "s> iSCSI"),
        ("protocol", "s>= iSCSI", "s>= j"),
        ("protocol", "<in> SCS", "<in> NBD"),
        ("protocol", "<or> NBD <or> iSCSI", "<or> NBD <or> FC"),
        ("tiers", "tin", "lead"),
    ],
)
def test_each_operator(key, met, unmet):
    assert extra_specs.unmet({key: met}, OFFERED) is None
    assert extra_specs.unmet({key: unmet}, OFFERED) == f"{key}={unmet}"


def test_other_scopes_are_ignored_and_an_absent_capability_fails():
    assert extra_specs.unmet({"vendor:colour": "red"}, OFFERED) is None
    assert extra_specs.unmet({"colour": "s!= red"}, OFFERED)
    assert extra_specs.unmet({"capabilities:disks:colour": "red"}, OFFERED)


def test_one_candidate_answers_each_demand_by_its_own_specs_and_amount():
    candidates = [pool("fast", 10, fast=True), pool("slow", 20, fast=False)]
    for _ in range(2):
        assert choose(candidates, Demand({"GiB": 1}, specs={"fast": "<is> True"})).name == "fast"
        assert choose(candidates, Demand({"GiB": 1}, specs={"fast": "<is> False"})).name == "slow"
        with pytest.raises(NoValidHost, match="has no room for 11 GiB"):
            choose(candidates, Demand({"GiB": 11}, specs={"fast": "<is> True"}))


def test_a_limit_on_the_verdicts_keeps_the_best_with_their_scores_among_all():
    candidates = [pool(f"p{room}", room) for room in (30, 0, 10, 50, 20)]
    verdicts = evaluate(candidates, Demand({"GiB": 1}), most_passed=2)
    found = [(each.candidate.name, each.score, each.removed_by) for each in verdicts]
    assert found == [("p50", 1, None), ("p30", 0.5, None), ("p0", 0, "CapacityFilter")]


def test_a_preference_goes_before_a_favour_and_that_before_the_score():
    candidates = [pool("tied", 50), pool("also", 50), pool("favoured", 20), pool("preferred", 10)]
    verdicts = evaluate(candidates, Demand({"GiB": 1}, favours={"favoured": 1}), "preferred")
    assert [each.candidate.name for each in verdicts] == ["preferred", "favoured", "tied", "also"]
