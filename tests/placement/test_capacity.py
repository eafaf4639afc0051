"""How much room a pool or a host has."""

import math
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from skerry.placement.capacity import Space
from skerry.placement.scheduler import Candidate, Demand, evaluate

thorough = settings(deadline=None, database=None, derandomize=True)
sizes = st.integers(1, 500)


@st.composite
def spaces(draw):
    total = draw(st.integers(0, 1000))
    return Space(
        total,
        free=draw(st.integers(0, total)),
        provisioned=draw(st.integers(0, 3000)),
        reserved_percentage=draw(st.integers(0, 100)),
        ratio=draw(st.sampled_from([1, 1.5, 2, 20])),
        thin=draw(st.booleans()),
    )


def fits(space, size):
    (verdict,) = evaluate([Candidate("pool", "az1", {"GiB": space})], Demand({"GiB": size}))
    return verdict.objection is None


@pytest.mark.parametrize(
    ("space", "size", "passes"),
    [
        (Space(100, 100, 0, 0, 2), 200, True),
        (Space(100, 100, 0, 0, 2), 201, False),
        (Space(100, 100, 150, 20, 2), 40, False),
        (Space(100, 10, 90, 0, 2), 50, True),
        (Space(100, 0, 100, 0, 20), 500, False),
        (Space(100, 20, 80, 20, 2), 1, False),
        (Space(100, 100, 95, 0, 1), 10, False),
        (Space(100, 10, 0, 0, 20, thin=False), 50, False),
        (Space(100, 10, 0, 0, 20, thin=False), 10, True),
        (Space(100, "infinite", 500, 50), 10**6, True),
        (Space("unknown", "unknown", 0, 50), 10**6, True),
        (Space(None, None, 0), 10, True),
        (Space("unknown", 5, 0), 10, False),
        (Space("infinite", 5, 0), 5, True),
        (Space("infinite", 5, 0, 1), 1, False),
    ],
)
def test_worked_examples(space, size, passes):
    assert fits(space, size) == passes


@thorough
@given(spaces(), st.lists(sizes, max_size=30))
def test_no_sequence_of_admitted_requests_passes_the_limit(space, requests):
    usable = space.total - math.floor(space.total * space.reserved_percentage / 100)
    limit = max(space.provisioned, usable * (space.ratio if space.thin else 1))
    for size in requests:
        if fits(space, size):
            space = replace(space, provisioned=space.provisioned + size)
        assert space.provisioned <= limit


@thorough
@given(spaces(), sizes)
def test_nothing_is_admitted_into_the_reserve(space, size):
    reserve = math.floor(space.total * space.reserved_percentage / 100)
    if fits(space, size):
        assert space.free - (0 if space.thin else size - 1) > reserve


@thorough
@given(spaces(), sizes)
def test_what_fits_still_fits_when_things_get_easier(space, size):
    if fits(space, size):
        assert fits(space, size - 1)
        assert fits(replace(space, thin=True), size)
        assert fits(replace(space, ratio=space.ratio + 1), size)
        assert fits(replace(space, reserved_percentage=space.reserved_percentage // 2), size)
        assert fits(replace(space, provisioned=space.provisioned // 2), size)
        assert fits(replace(space, free=space.total), size)


@thorough
@given(spaces(), sizes, sizes)
def test_growing_in_two_steps_is_judged_as_one_thin_request(space, first, increase):
    space = replace(space, thin=True)
    grown = replace(space, provisioned=space.provisioned + first)
    assert (fits(space, first) and fits(grown, increase)) == fits(space, first + increase)


@thorough
@given(st.lists(spaces(), max_size=6), sizes)
def test_the_weigher_and_the_filter_agree_on_room(pools, size):
    candidates = [Candidate(str(n), "az1", {"GiB": each}) for n, each in enumerate(pools)]
    candidates.insert(0, Candidate("vague", "az1", {"GiB": Space("unknown", "infinite", 0)}))
    *measured, last = (v for v in evaluate(candidates, Demand({"GiB": size})) if not v.objection)
    weights = [verdict.weights["CapacityWeigher"] for verdict in measured]
    assert last.candidate.name == "vague"
    assert weights == sorted(weights, reverse=True)
    for verdict, weight in zip(measured, weights, strict=True):
        assert fits(verdict.candidate.spaces["GiB"], math.floor(weight))
        assert not fits(verdict.candidate.spaces["GiB"], math.floor(weight) + 1)
