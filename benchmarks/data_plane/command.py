from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from functools import partial
from typing import Annotated, NamedTuple

from typer import Option

from benchmarks import clouds, floors, printing, timing
from benchmarks.data_plane import bare_filer, guests, shares
from benchmarks.data_plane.nfs import Filer
from benchmarks.floors import Floor
from benchmarks.printing import duration, mebibytes, number, progress
from skerry.cli.demo import guest

_ROUNDS = 5
_FEW = 10
_SIZES = {"1 MiB": 1, "1 GiB": 1024}

_OVERHEAD_SECONDS, _OVERHEAD_RATIO = 0.06, 1.5  # An action may take whichever allows more.
_LEAST_SPEED = 0.9  # Of the bare tools'.
_NOT_MEASURED = ("SMB write", "A guest's volume I/O")


class Row(NamedTuple):
    cells: Sequence[str]
    floor: Floor | None = None


def run(
    many: Annotated[int, Option(min=40, max=5000, help="Shares on the crowded server.")] = 1000,
) -> list[Floor]:
    """Time real shares and guests beside the bare tools. It needs about 4 GiB in TMPDIR."""
    with clouds.real(f"share.backends.alpha.capacity_gib={2 * many + 100}") as skerry:
        rows = [*_guests(skerry), *_shares(skerry, many)]
    printing.table(("Measure", "Skerry", "By hand"), [row.cells for row in rows])
    judged = [row.floor for row in rows if row.floor]
    judged += [
        Floor(each, "Not measured", f"At least {_LEAST_SPEED}", False) for each in _NOT_MEASURED
    ]
    floors.report(judged)
    return judged


def _guests(skerry: clouds.Skerry) -> Iterator[Row]:
    progress("Starting and stopping guests")
    guest.build(image := skerry.state.path.with_name("guest.qcow2"))
    sides = (guests.ThroughSkerry(skerry.user(), image), guests.ByHand(image))
    rounds = [[side.live() for side in sides] for _ in range(_ROUNDS)]
    for title, measure in (
        ("Request to a running QEMU", "start"),
        ("`os-stop` to `SHUTOFF`, for a ready guest", "stop"),
    ):
        yield _action(title, timing.medians([[life[measure] for life in each] for each in rounds]))


def _shares(skerry: clouds.Skerry, many: int) -> Iterator[Row]:
    with ExitStack() as stack:
        sides: list[Filer] = [
            stack.enter_context(shares.through_skerry(skerry)),
            stack.enter_context(bare_filer.by_hand(skerry.state.path.with_name("by-hand"))),
        ]

        def both(measure: Callable[[Filer], float]) -> list[float]:
            return timing.in_turn([partial(measure, side) for side in sides], _ROUNDS)

        progress("Making share servers")
        yield _row("First NFS read, on a new share server", both(_on_a_new_server))
        yield _row("Memory of a share server (PSS)", [each.memory() for each in sides], mebibytes)
        for count in (_FEW, many):
            progress(f"Filling a server with {count:,} shares")
            for side in sides:
                side.fill_to(count - 1)
            yield _row(f"First NFS read, on a server with {count:,} shares", both(_on_this_server))
            yield _row(f"A rule in force, on a server with {count:,} shares", both(_rule))
        progress("Taking snapshots, reading and writing")
        for side in sides:
            side.new_server()
        for size, mib in _SIZES.items():
            for side in sides:
                side.store(mib)
            yield _action(f"Snapshot of {size}", both(lambda side: timing.seconds(side.snapshot)))
            yield _row(f"Clone of {size}", both(lambda side: timing.seconds(side.clone)))
        yield _speeds(f"NFS read of {size}", mib, both(lambda side: side.read_stored()))
        for side in sides:
            side.client.await_access(side.add_share(allowed=True))
        yield _writing(f"NFS write of {size}", mib, both(lambda side: side.write(mib)))


def _on_a_new_server(side: Filer) -> float:
    side.new_server()
    return _on_this_server(side)


def _on_this_server(side: Filer) -> float:
    return timing.seconds(lambda: side.client.await_access(side.add_share(allowed=True)))


def _rule(side: Filer) -> float:
    side.client.require_refusal(export := side.add_share(allowed=False))
    return timing.seconds(side.allow) + timing.seconds(lambda: side.client.await_access(export))


def _speeds(title: str, mib: int, times: Sequence[float]) -> Row:
    return _row(title, times, lambda seconds: f"{number(mib / seconds)} MiB a second")


def _writing(title: str, mib: int, times: Sequence[float]) -> Row:
    ours, bare = times
    floor = floors.at_least(f"{title}, beside the bare tools", bare / ours, _LEAST_SPEED)
    return _speeds(title, mib, times)._replace(floor=floor)


def _action(title: str, times: Sequence[float]) -> Row:
    ours, bare = times
    most = max(bare + _OVERHEAD_SECONDS, bare * _OVERHEAD_RATIO)
    floor = Floor(title, duration(ours), f"At most {duration(most)}", ours <= most)
    return _row(title, times)._replace(floor=floor)


def _row(title: str, figures: Sequence[float], show: Callable[[float], str] = duration) -> Row:
    return Row((title, *map(show, figures)))
