"""What every GET in the route table costs, beside a volume's and beside the list of volumes.

The application is called in this process, so a figure has neither the client's nor Granian's part.
"""

import asyncio
import re
import statistics
import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from functools import partial
from typing import Annotated, Any, NamedTuple

import httpx
import msgspec
import sqlalchemy as sa
from msgspec import structs
from typer import Option

from benchmarks import clouds, floors, printing, timing
from benchmarks.client import Failed
from benchmarks.floors import Floor
from benchmarks.printing import number, progress
from skerry.core.table import TABLES, Table, new_id
from skerry.http.app import Asgi
from skerry.node import api
from tests.support.cloud import LocalCloud
from tests.support.routes import Target, furnish, targets

FLOOR = 1.5
_VOLUME = "GET /volume/v3/volumes/{volume_id}"
_VOLUMES = "GET /volume/v3/volumes/detail"
_COPIES = 300
_IN_A_ROW = 10  # Requests that are timed together.


class Get:
    """A request that has succeeded, to be made again and again."""

    def __init__(self, target: Target, reply: httpx.Response, application: Asgi) -> None:
        self.target, self._application = target, application
        url, headers = reply.request.url, reply.request.headers.raw
        self._scope = {
            "type": "http",
            "asgi": {"version": "3.0"},
            "http_version": "1.1",
            "method": "GET",
            "path": url.path,
            "query_string": url.query,
            "headers": [(name.lower(), value) for name, value in headers],
        }

    async def body(self) -> bytes:
        events: list[Any] = []

        async def send(event: object) -> None:
            events.append(event)

        await self._application(self._scope, _no_body, send)
        if events[0]["status"] >= 400:
            raise Failed(f"{self.target} gave {events[0]['status']}.")
        return b"".join(event.get("body", b"") for event in events)

    async def rows(self) -> list[Any]:
        """Return the items of a list, or nothing if the reply is not one."""
        document = msgspec.json.decode(await self.body() or b"{}")
        parts = [part for key, part in document.items() if not key.endswith("links")]
        return next((part for part in parts if isinstance(part, list)), [])

    async def seconds(self, times: int) -> float:
        """Return the CPU time of one request, on all threads."""
        await self.body()  # Another route has had the processor's caches.
        began = time.process_time()
        for _ in range(times):
            await self.body()
        return (time.process_time() - began) / times


class Cost(NamedTuple):
    route: str
    seconds: float
    ratio: float


def run(
    only: Annotated[str, Option(metavar="REGEX", help="Measure only these routes.")] = "",
    rounds: Annotated[int, Option(min=1, max=1000, help="A figure is their median.")] = 15,
    every: Annotated[
        bool, Option("--every", help="Also print routes that meet the floor.")
    ] = False,
) -> list[Floor]:
    """Measure each GET by id beside a volume's, and each list per row beside that of volumes."""
    with furnished() as (cloud, gets), asyncio.Runner() as runner:
        walk = _Walk(cloud, gets, runner, rounds)
        chosen = [get for name, get in gets.items() if re.search(only, name)]
        progress(f"Asking {len(chosen)} routes")
        costs = {"GET by id": [*walk.by_id(chosen)], "List, per row": [*walk.per_row(chosen)]}
        for title, each in costs.items():
            _report(title, each, every)
        left = sorted(str(get.target) for get in chosen if get not in walk.measured)
    refused = [t for t in targets() if t.verb == "GET" and str(t) not in gets]
    print(f"{len(left)} routes are neither by id nor lists of one table's rows.")
    print(f"{len(refused)} routes do not answer with JSON in this cloud.")
    if every:
        print(*left, "", *refused, sep="\n")
    return [_judge(title, each) for title, each in costs.items() if each]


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
                yield Get(target, reply, application)
                break


class _Walk:
    def __init__(
        self, cloud: LocalCloud, gets: dict[str, Get], runner: asyncio.Runner, rounds: int
    ) -> None:
        self._db, self._gets, self._run, self._rounds = cloud.node.db, gets, runner.run, rounds
        self.measured: set[Get] = set()

    def by_id(self, gets: Sequence[Get]) -> Iterator[Cost]:
        for get in gets:
            if get.target.route.path.endswith("}"):
                yield self._cost(get, self._in_turn([get, self._gets[_VOLUME]], _IN_A_ROW))

    def per_row(self, gets: Sequence[Get]) -> Iterator[Cost]:
        """A list is given copies of one of its rows. What they add is the cost of rows."""
        volumes, by_row = self._gets[_VOLUMES], defaultdict(list)
        for get in gets:
            if not get.target.route.path.endswith("}") and (row := self._row_of(get)):
                by_row[row].append(get)
        usual = self._row_of(volumes)
        for row, lists in by_row.items():
            asked = [*lists, volumes]
            few, before = self._in_turn(asked, 1), self._lengths(asked)
            with self._copied(dict([usual, row])):
                many, after = self._in_turn(asked, 1), self._lengths(asked)
            added = [b - a for a, b in zip(before, after, strict=True)]
            fixed = timing.medians(few)
            for n, get in enumerate(lists):
                if added[n] >= _COPIES:
                    yield self._cost(
                        get, [[(each[k] - fixed[k]) / added[k] for k in (n, -1)] for each in many]
                    )

    def _cost(self, get: Get, pairs: Sequence[Sequence[float]]) -> Cost:
        self.measured.add(get)
        ratio = statistics.median(own / usual for own, usual in pairs)
        return Cost(str(get.target), timing.medians(pairs)[0], ratio)

    def _in_turn(self, gets: Sequence[Get], times: int) -> list[list[float]]:
        return [[self._run(get.seconds(times)) for get in gets] for _ in range(self._rounds)]

    def _lengths(self, gets: Sequence[Get]) -> list[int]:
        return [len(self._run(get.rows())) for get in gets]

    def _row_of(self, get: Get) -> tuple[Table[Any], str] | None:
        """Return the table and the id of a list's oldest row."""
        items = (each for each in self._run(get.rows()) if isinstance(each, dict))
        ids = {str(each.get("id")) for each in items}
        with self._db.read() as tx:
            found = ((table, row.id) for table in TABLES for row in table.all(tx, id=ids))
            return next(found, None)

    @contextmanager
    def _copied(self, rows: dict[Table[Any], str]) -> Iterator[None]:
        copies = {table: {new_id() for _ in range(_COPIES)} for table in rows}
        with self._db.write() as tx:
            for table, row_id in rows.items():
                copy = partial(structs.replace, model := table.get(tx, row_id))
                own = {name for name in _unique(table) if isinstance(getattr(model, name), str)}
                for each in copies[table]:
                    table.insert(tx, copy(**dict.fromkeys(own, each)))
        yield
        with self._db.write() as tx:
            for table, ids in copies.items():
                table.delete_all(tx, id=ids)


def _unique(table: Table[Any]) -> set[str]:
    """Return the columns in which the copies of a row must differ."""
    kinds = (sa.PrimaryKeyConstraint, sa.UniqueConstraint)
    keys = (each.columns for each in table.sql.constraints if isinstance(each, kinds))
    return {next((c.name for c in key if not c.foreign_keys), "id") for key in keys}


def _judge(title: str, costs: Sequence[Cost]) -> Floor:
    worst = max(costs, key=lambda cost: cost.ratio)
    title = f"{title}, beside volumes: the slowest of {len(costs)} routes, `{worst.route}`"
    return floors.at_most(title, worst.ratio, FLOOR)


def _report(title: str, costs: Sequence[Cost], every: bool) -> None:
    if not costs:
        return
    missed = [cost for cost in costs if cost.ratio > FLOOR]
    ratios = [cost.ratio for cost in costs]
    figures = map(number, (statistics.median(ratios), max(ratios), FLOOR))
    printing.table(
        ("Measure", "Routes", "Within the floor", "Median ratio", "Highest", "Floor", "Met"),
        [
            (
                title,
                str(len(costs)),
                str(len(costs) - len(missed)),
                *figures,
                floors.verdict(not missed),
            )
        ],
    )
    if shown := sorted(costs if every else missed, key=lambda cost: -cost.ratio):
        printing.table(
            (title, "CPU time", "Ratio"),
            [(f"`{c.route}`", f"{number(c.seconds * 1e6)} µs", number(c.ratio)) for c in shown],
        )


async def _no_body() -> object:
    return {"type": "http.request"}
