"""Slowing down repeated attempts to guess a password."""

import time
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime, timedelta

import pytest

from skerry.cli.client import until
from skerry.core.errors import Throttled
from skerry.identity.throttle import Throttle
from tests.identity.factories import PROJECTS, by_password, make_user, sign_in

NOW = datetime(2030, 1, 1)


def test_pauses_grow_and_parallel_attempts_queue():
    throttle = Throttle()
    waits = [throttle.admit("ada", NOW) for _ in range(10)]
    assert waits == [0, 0, 0, 0, 0, 0.25, 0.75, 1.75, 3.75, 7.75]
    with pytest.raises(Throttled):
        throttle.admit("ada", NOW)
    assert throttle.admit("bob", NOW) == 0
    assert throttle.admit("ada", NOW + timedelta(minutes=1)) == 4
    assert throttle.admit("ada", NOW + timedelta(minutes=17)) == 0


def test_the_right_password_waits_its_turn_and_clears_the_record(cloud):
    admin, user = cloud.admin, make_user(cloud.admin)
    for _ in range(6):
        assert sign_in(admin, by_password(user, "wrong")).status_code == 401
    started = time.monotonic()
    assert sign_in(admin, by_password(user)).status_code == 201
    assert time.monotonic() - started >= 0.5
    assert cloud.node.identity.throttle.admit((user["id"], "127.0.0.1"), NOW) == 0


def test_a_burst_of_guesses_is_turned_away_and_stalls_nobody(cloud):
    admin, victim, other = cloud.admin, make_user(cloud.admin), make_user(cloud.admin, "bob")
    with ThreadPoolExecutor(40) as threads:
        burst = [threads.submit(sign_in, admin, by_password(victim, str(n))) for n in range(40)]
        until(lambda: any(g.done() and g.result().status_code == 429 for g in burst), "a refusal")
        assert sign_in(admin, by_password(other)).status_code == 201
        admin.post(PROJECTS, project={"name": "meanwhile"})
        assert not all(guess.done() for guess in burst)
    statuses = [guess.result().status_code for guess in burst]
    assert set(statuses) == {401, 429}
    assert statuses.count(401) <= 12
