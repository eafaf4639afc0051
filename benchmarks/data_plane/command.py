from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from functools import partial
from operator import methodcaller
from typing import Annotated, Literal, NamedTuple, TypeVar

from typer import Option

from benchmarks import clouds, floors, limits, printing, timing
from benchmarks.data_plane import bare_filer, bare_host, filers, guests, shares
from benchmarks.data_plane.filers import Filer
from benchmarks.data_plane.guests import Host
from benchmarks.floors import Floor
from benchmarks.printing import duration, mebibytes, progress, spread
from skerry.cli.demo import guest

S = TypeVar("S")
T = TypeVar("T")
Turns = Sequence[Sequence[float]]  # For each round, Skerry's seconds and the bare tools'.

_ROUNDS = 9
_BOOTS = 5
_FEW = 10
_SIZES = {"1 MiB": 1, "1 GiB": 1024}

_OVERHEAD_SECONDS, _OVERHEAD_RATIO = 0.06, 1.5  # An action may take whichever allows more.
_LEAST_SPEED = 0.9  # Of the bare tools'.


class Row(NamedTuple):
    cells: Sequence[str]
    floor: Floor | None = None


def run(
    many: Annotated[int, Option(min=40, max=5000, help="Shares on the crowded server.")] = 1000,
    only: Annotated[Literal["guests", "shares"] | None, Option(help="Measure one half.")] = None,
) -> list[Floor]:
    """Time real shares and guests beside the bare tools. It needs about 8 GiB in TMPDIR."""
    with clouds.real(f"share.backends.alpha.capacity_gib={2 * many + 100}") as skerry:
        rows = [] if only == "shares" else list(_guests(skerry))
        rows += [] if only == "guests" else _shares(skerry, many)
    cells = [
        (
            *row.cells,
            *((row.floor.wanted, floors.verdict(row.floor.is_met)) if row.floor else ("", "")),
        )
        for row in rows
    ]
    printing.table(("Measure", "Skerry", "By hand", "Floor", "Met"), cells)
    floors.conclude(judged := [row.floor for row in rows if row.floor])
    return judged


def _guests(skerry: clouds.Skerry) -> Iterator[Row]:
    progress("Starting and stopping guests")
    guest.build(image := skerry.state.path.with_name("guest.qcow2"))
    with bare_host.by_hand(skerry.state.path.with_name("guests-by-hand"), image) as bare:
        sides: list[Host] = [guests.ThroughSkerry(skerry.user(), image), bare]

        def each_figure(measure: Callable[[Host], Sequence[float]]) -> list[Turns]:
            rounds = [zip(*pair, strict=True) for pair in _turns(sides, measure, _BOOTS)]
            return list(zip(*rounds, strict=True))

        def lives(where: str, *, networked: bool) -> Iterator[Row]:
            starts, stops = each_figure(partial(_life, networked=networked))
            up = limits.PLUG if networked else limits.GUEST_START
            down = limits.UNPLUG if networked else limits.GUEST_STOP
            yield _action(f"Request to a running QEMU, {where}", starts, up)
            yield _action(f"`os-stop` to `SHUTOFF`, {where}", stops, down)

        yield from lives("with no network", networked=False)
        yield from lives("alone on its network", networked=True)
        for side in sides:
            side.start(networked=True)
            side.await_console(guests.READY)
        yield from lives("beside another guest", networked=True)
        for side in sides:
            _end(side)
        progress("Writing to volumes")
        for name, turns in zip(guests.VOLUME_WORK, each_figure(_volume_work), strict=True):
            yield _transfer(f"A guest {name} on its volume", turns, limits.GUEST_DISK)


def _life(side: Host, *, networked: bool) -> tuple[float, float]:
    start = timing.seconds(lambda: side.start(networked=networked))
    side.await_console("GUEST-IP" if networked else guests.READY)
    side.await_console(guests.READY)
    return start, _end(side)


def _end(side: Host) -> float:
    seconds = timing.seconds(side.stop)
    side.await_console(guests.CLEAN)
    side.delete()
    return seconds


def _volume_work(side: Host) -> list[float]:
    side.start(networked=False, volume_script=guests.VOLUME_SCRIPT)
    console = side.await_console(guests.READY)
    _end(side)
    return guests.volume_seconds(console)


def _shares(skerry: clouds.Skerry, many: int) -> Iterator[Row]:
    with ExitStack() as stack:
        sides: list[Filer] = [
            stack.enter_context(shares.through_skerry(skerry)),
            stack.enter_context(bare_filer.by_hand(skerry.state.path.with_name("by-hand"))),
        ]

        def both(measure: Callable[[Filer], float]) -> Turns:
            return _turns(sides, measure, _ROUNDS)

        progress("Making share servers")
        yield _action(
            "First NFS read, on a new share server", both(_on_a_new_server), limits.NEW_SERVER
        )
        yield Row(["Memory of a share server (PSS)", *(mebibytes(each.memory()) for each in sides)])
        for count in (_FEW, many):
            progress(f"Filling a server with {count:,} shares")
            for side in sides:
                side.fill_to(count - 1)
            crowd = f"on a server with {count:,} shares"
            yield _action(f"First NFS read, {crowd}", both(_on_this_server), limits.FIRST_READ)
            yield _action(f"A rule in force, {crowd}", both(_rule), limits.RULE)
        progress("Taking snapshots, reading and writing")
        for side in sides:
            side.new_server()
        for size, mib in _SIZES.items():
            for side in sides:
                side.store(mib)
            yield _action(
                f"Snapshot of {size}", both(lambda side: timing.seconds(side.snapshot)), limits.COPY
            )
        yield _transfer(f"NFS read of {size}", both(methodcaller("read_stored")), limits.TRANSFER)
        yield _action(
            f"Clone of {size}", both(lambda side: timing.seconds(side.clone)), limits.COPY
        )
        for side in sides:
            side.client.await_access(side.add_share(allowed=True))
        yield _transfer(f"NFS write of {size}", both(methodcaller("write", mib)), limits.TRANSFER)
        filers.write_random(source := skerry.state.path.with_name("source"), mib)
        for side in sides:
            side.add_smb_share()
        yield _transfer(f"SMB write of {size}", both(methodcaller("put", source)), limits.TRANSFER)


def _on_a_new_server(side: Filer) -> float:
    side.new_server()
    return _on_this_server(side)


def _on_this_server(side: Filer) -> float:
    return timing.seconds(lambda: side.client.await_access(side.add_share(allowed=True)))


def _rule(side: Filer) -> float:
    side.client.require_refusal(export := side.add_share(allowed=False))
    return timing.seconds(side.allow) + timing.seconds(lambda: side.client.await_access(export))


def _turns(sides: Sequence[S], measure: Callable[[S], T], rounds: int) -> list[list[T]]:
    return [[measure(side) for side in sides] for _ in range(rounds)]


def _transfer(title: str, turns: Turns, limit: str) -> Row:
    return _judged(title, turns, limit, lambda bare: bare / _LEAST_SPEED)


def _action(title: str, turns: Turns, limit: str) -> Row:
    return _judged(
        title, turns, limit, lambda bare: max(bare + _OVERHEAD_SECONDS, bare * _OVERHEAD_RATIO)
    )


def _judged(title: str, turns: Turns, limit: str, allowed: Callable[[float], float]) -> Row:
    ours, bare = timing.medians(turns)
    most = allowed(bare)
    floor = Floor(title, duration(ours), f"At most {duration(most)}", ours <= most, limit)
    return Row((title, *(spread(side, duration) for side in zip(*turns, strict=True))), floor)
