"""Dealing the scenarios into rounds, playing each round under kills, and the verdict."""

import itertools
import math
import random
import re
import shutil
import time
import traceback
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor

from skerry.cli.client import until
from skerry.core.messages import MESSAGES
from skerry.network.local_ports.exec import exec_namespace
from skerry.node import audit
from tests.share.file_clients import FileClient
from tests.support import machine
from tests.support.cloud import is_idle
from tests.test_operations import SCENARIOS
from tests.torture import real_drivers
from tests.torture.play import GIVEN_UP, Play
from tests.torture.site import Site
from tests.torture.tally import Tally
from tests.torture.tenant import Tenant

OPERATIONS = {each.operation for each in SCENARIOS.values()}
_TENANTS, _AT_ONCE, _IN_A_CLOUD = 2, 6, 18
_MOST_FAILED = 8  # Clouds with a violation, after which a run ends.
_KILLS_TO_REACH_ONE = 2.5  # A run with fewer for each operation need not reach them all.


def torture(state_dir, kills, seed, *, real, new_database=None, only="", minutes=math.inf):
    """The seed fixes the order of the scenarios and the random numbers, and not the timing."""
    scenarios = real_drivers.adapted(SCENARIOS) if real else SCENARIOS
    scenarios = {name: each for name, each in scenarios.items() if re.search(only, name)}
    if not scenarios:
        raise ValueError(f"No scenario's name matches '{only}'.")
    tally = Tally(seed, {each.operation for each in scenarios.values()})
    chance, kept = random.Random(seed), []
    deadline = time.monotonic() + 60 * minutes
    for cast in _casts(scenarios, tally, chance):
        settings = [f"simulate={not real}", *next(iter(cast.values())).settings]
        settings += [f"database={new_database()}"] if new_database else []
        try:
            with Site(state_dir, settings, tally) as site:
                site.start()
                found = _play_all(site, cast, kills, deadline, tally, chance)
        except Exception:
            found = [traceback.format_exc()]
        finally:
            if real:
                machine.sweep(state_dir)
        if found:
            kept.append(state_dir.rename(state_dir.with_name(f"failed-{len(kept) + 1}")))
            state_dir.with_suffix(".log").rename(kept[-1].with_suffix(".log"))
            tally.violations += found
            print(*found, f"That was in {kept[-1]}, which played {', '.join(cast)}.", sep="\n")
        else:
            shutil.rmtree(state_dir)
        print(f"{tally.kills.total()} kills, {len(tally.missed)} operations to reach.", flush=True)
        if tally.kills.total() >= kills or time.monotonic() > deadline or len(kept) == _MOST_FAILED:
            break
    if kills >= _KILLS_TO_REACH_ONE * len(tally.wanted):
        tally.violations += [f"No kill landed inside {name}." for name in sorted(tally.missed)]
    return tally


def _casts(scenarios, tally, chance):
    """Yield the scenarios of one cloud after another. Those that were missed get more turns."""
    for turn in itertools.count():
        groups = defaultdict(list)
        for name, each in chance.sample(list(scenarios.items()), len(scenarios)):
            if turn % 4 == 0 or each.operation in tally.missed:
                groups[each.settings, each.alone and name].append((name, each))
        for group in groups.values():
            yield from map(dict, _in_parts(group, _IN_A_CLOUD))


def _in_parts(items, size):
    return (items[start : start + size] for start in range(0, len(items), size))


def _play_all(site, cast, kills, deadline, tally, chance):
    real, plays = not site.node.settings.simulate, []
    host = real and FileClient(
        site.enter_context(exec_namespace(site.node.network, "public", None))
    )
    tenants = [
        Tenant(site.new_project(f"tenant{number}")[1], chance.random(), host, site.state.path)
        for number in range(_TENANTS)
    ]
    found = []
    for part in _in_parts(list(cast.items()), _AT_ONCE):
        if found or tally.kills.total() >= kills or time.monotonic() > deadline:
            break
        plays += (new := _arrange([Play(site, *each) for each in part]))
        _act_under_kills(site, new, tenants, kills, chance)
        found += [f"{play.name}: {text}" for play in new for text in play.verify()]
        found += _verify_cloud(site, plays)
    found += [text for tenant in tenants for text in tenant.verify()]
    tally.plays += len(plays)
    tally.checksums += sum(play.marks.checked for play in plays)
    for tenant in tenants:
        tally.checksums += tenant.checksums
        tally.requests += tenant.requests
    return found


def _arrange(plays):
    """Nothing is killed meanwhile. Return the plays that can go on."""
    with ThreadPoolExecutor(len(plays)) as threads:
        ready = list(itertools.compress(plays, threads.map(Play.arrange, plays)))
    plays[0].settle()
    return ready


def _act_under_kills(site, plays, tenants, kills, chance):
    """Make the plays' requests at about one time, among the tenants', and wait for all to end."""
    pace, moves = (0.2, 12) if site.node.settings.simulate else (1.5, 6)

    def act(play, delay):
        time.sleep(delay)
        play.act()
        until(play.start_event, f"the operation of {play.name} to begin", 120)

    with ThreadPoolExecutor(len(plays) + len(tenants)) as threads:
        work = [threads.submit(act, play, chance.uniform(0, pace)) for play in plays]
        work += [threads.submit(tenant.work, moves, pace / 3) for tenant in tenants]
        site.kill_until(lambda: all(each.done() for each in work) and is_idle(site.node), kills)
    for each in work:
        each.result()
    site.settle()


def _verify_cloud(site, plays):
    """Nothing was made to fail, so nothing may have."""
    node, passing = site.node, defaultdict(set)
    for operation, _ in node.engine.operations.values():
        passing[operation.lifecycle.table] |= {operation.during} - {"available", "active"}
    # Some scenarios end half way, as a migration does until it is told to complete.
    statuses = set().union(*passing.values())
    half_way = {play.demo.project_id for play in plays if play.scenario.ends in statuses}
    with node.db.read() as tx:
        failures = (each for each in MESSAGES.all(tx) if not GIVEN_UP.fullmatch(each.text))
        yield from (f"{each.action}: {each.text}" for each in failures)
        for table, during in passing.items():
            for row in table.all(tx, operation_id=None):
                if "error" in row.status or (
                    row.status in during and row.project_id not in half_way
                ):
                    yield f"{table.noun} {row.id} stays {row.status}"
    until(lambda: not node.engine.unfinished(), "the workflows to end")
    yield from map(str, audit.run(node).findings)
    yield from re.findall(
        r"^.* (?:ERROR|CRITICAL) .*|^Traceback.*", site.files.log.read_text(), re.M
    )
