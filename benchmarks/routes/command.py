"""`scripts/benchmark routes`: walking the route table, and printing what falls short."""

import asyncio
import re
import statistics
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from typing import Annotated, NamedTuple

from typer import Option

from benchmarks import clouds, floors, limits, load, printing, timing
from benchmarks.floors import Floor
from benchmarks.printing import number, progress
from benchmarks.routes.requests import Connections, Get
from skerry.core.database import Database
from skerry.http.app import Asgi
from skerry.node import api
from skerry.node.credentials import MEMBER_CLOUD
from tests.support.cloud import LocalCloud
from tests.support.routes import furnish, targets
from tests.support.rows import copied, row_among

FLOOR = 1.5
_VOLUME = "GET /volume/v3/volumes/{volume_id}"
_VOLUMES = "GET /volume/v3/volumes/detail"
_COPIES = 300


class Cost(NamedTuple):
    route: str
    seconds: float
    ratio: float


def run(
    only: Annotated[str, Option(metavar="REGEX", help="Measure only these routes.")] = "",
    rounds: Annotated[int, Option(min=1, max=1000, help="A figure is their median.")] = 15,
    every: Annotated[bool, Option("--every", help="Print every route.")] = False,
) -> list[Floor]:
    """Measure each GET by id beside a volume's, and each list per row beside that of volumes."""
    with furnished() as (cloud, gets):
        chosen = [get for name, get in gets.items() if re.search(only, name)]
        progress("Asking for one of each")
        with _served(cloud) as connections:
            shown = list(_by_id(connections, chosen, gets[_VOLUME], rounds))
        progress("Asking for lists")
        listed = list(_per_row(cloud.node.db, chosen, gets[_VOLUMES], rounds))
    measures = {"GET by id": shown, "List, per row": listed}
    _report(measures, every)
    named = {str(each) for each in targets() if each.verb == "GET" and re.search(only, str(each))}
    for routes, why in (
        (named - gets.keys(), "give no JSON in this cloud"),
        (named & gets.keys() - {c.route for c in shown + listed}, "list no table's rows by id"),
    ):
        print(f"Not measured: {len(routes)} routes that {why}.", *sorted(routes) * every, sep="\n")
    return [_judge(title, costs) for title, costs in measures.items() if costs]


@contextmanager
def furnished() -> Iterator[tuple[LocalCloud, dict[str, Get]]]:
    """Yield a cloud that has one of everything, with each GET that it answers."""
    with (
        clouds.scratch() as directory,
        closing(LocalCloud(directory / "state", simulate=True)) as cloud,
    ):
        cloud.start()
        specimens = furnish(cloud, cloud.demo, "name")
        cloud.node.engine.stop()  # Its polling would be charged to the requests.
        with closing(api.application(cloud.node)) as application:
            yield cloud, {str(get.target): get for get in _gets(cloud, specimens, application)}


def _gets(cloud: LocalCloud, specimens: object, application: Asgi) -> Iterator[Get]:
    """Ask as a member where that is allowed, and otherwise as an administrator."""
    for target in (each for each in targets() if each.verb == "GET"):
        for user in (cloud.demo, cloud.admin):
            reply = target.send(user, target.path_values(specimens), query=target.query(specimens))
            if reply.is_success and "json" in reply.headers.get("content-type", "json"):
                yield Get(target, reply.request, application)
                break


@contextmanager
def _served(cloud: LocalCloud) -> Iterator[Connections]:
    skerry = clouds.Skerry(cloud.state.path, "profile=lab", simulate=True)
    try:
        skerry.start()
        url = skerry.client(MEMBER_CLOUD).http.base_url
        with closing(Connections((url.host, url.port), *skerry.pids, load.CLIENTS)) as connections:
            yield connections
    finally:
        skerry.stop(kill=True)


def _by_id(server: Connections, gets: Sequence[Get], volume: Get, rounds: int) -> Iterator[Cost]:
    for get in filter(_is_by_id, gets):
        server.seconds(get)  # Its first request compiles its queries.
        yield _cost(get, [(server.seconds(get), server.seconds(volume)) for _ in range(rounds)])


def _per_row(db: Database, gets: Sequence[Get], volumes: Get, rounds: int) -> Iterator[Cost]:
    """A row costs what its copies add to a list, divided by their number."""
    with asyncio.Runner() as runner:

        def measure(lists: Sequence[Get]) -> tuple[list[int], list[list[float]]]:
            lengths = [len(runner.run(get.rows())) for get in lists]
            return lengths, [[runner.run(get.seconds()) for get in lists] for _ in range(rounds)]

        by_row, usual = defaultdict(list), row_among(db, runner.run(volumes.rows()))
        for get in gets:
            if not _is_by_id(get) and (row := row_among(db, runner.run(get.rows()))):
                by_row[row].append(get)
        for row, lists in by_row.items():
            before, few = measure([*lists, volumes])
            with copied(db, dict([usual, row]), _COPIES):
                after, many = measure([*lists, volumes])
            fixed = timing.medians(few)
            for n, get in enumerate(lists):
                if after[n] - before[n] >= _COPIES:
                    added = [
                        [(times[k] - fixed[k]) / (after[k] - before[k]) for k in (n, -1)]
                        for times in many
                    ]
                    yield _cost(get, added)


def _is_by_id(get: Get) -> bool:
    return get.target.route.path.endswith("}")


def _cost(get: Get, pairs: Sequence[Sequence[float]]) -> Cost:
    """Each pair is one round's time for the route, and for what it is compared with."""
    ratio = statistics.median(own / usual for own, usual in pairs)
    return Cost(str(get.target), timing.medians(pairs)[0], ratio)


def _judge(title: str, costs: Sequence[Cost]) -> Floor:
    worst = max(costs, key=lambda cost: cost.ratio)
    title = f"{title}, beside volumes: the slowest of {len(costs)} routes, `{worst.route}`"
    return floors.at_most(title, worst.ratio, FLOOR, limits.of_route(worst.route))


def _report(measures: Mapping[str, Sequence[Cost]], every: bool) -> None:
    def summary(title: str, ratios: Sequence[float]) -> Sequence[str]:
        within = sum(each <= FLOOR for each in ratios)
        figures = map(number, (statistics.median(ratios), max(ratios), FLOOR))
        return title, str(len(ratios)), str(within), *figures, floors.verdict(within == len(ratios))

    printing.table(
        ("Measure", "Routes", "Within the floor", "Median ratio", "Highest", "Floor", "Met"),
        [summary(title, [c.ratio for c in costs]) for title, costs in measures.items() if costs],
    )
    for title, costs in measures.items():
        shown = sorted((c for c in costs if every or c.ratio > FLOOR), key=lambda c: -c.ratio)
        if shown:
            printing.table((title, "CPU time", "Ratio", "Why"), map(_row, shown))


def _row(cost: Cost) -> Sequence[str]:
    why = limits.of_route(cost.route) if cost.ratio > FLOOR else ""
    return f"`{cost.route}`", f"{number(cost.seconds * 1e6)} µs", number(cost.ratio), why
