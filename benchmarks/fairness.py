"""One project's volumes, while another has many operations waiting for a back end that hangs."""

import os
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from functools import partial
from pathlib import Path
from typing import Annotated

from typer import Option

from benchmarks import clouds, printing, timing
from benchmarks.client import Failed
from benchmarks.printing import duration, number, progress
from skerry.cli.client import Client
from skerry.host import mounts, programs
from skerry.node.credentials import ADMIN_CLOUD, MEMBER_CLOUD
from tests.image.factories import make_image
from tests.support.clients import User
from tests.support.scenarios import id_in
from tests.volume.factories import VOLUMES, connect, request_volume

_HIGHEST_RATIO = 2
_ROUNDS = 30
_ACTIONS = ("Create", "Attach", "Detach", "Delete")
_FAULTS = "/skerry/v1/faults"

Hang = Callable[[], AbstractContextManager[None]]
Row = tuple[str, str, float, float]  # The case, the action, and its usual and present seconds.


def run(
    waiting: Annotated[int, Option(min=1, max=5000, help="Operations that wait.")] = 500,
) -> None:
    """Time one project's volumes while another project's back end hangs."""
    rows = [*_on_real_drivers(waiting), *_simulated(waiting)]
    printing.table(
        (f"{waiting} creates wait for", "The other project", "Usually", "Meanwhile", "Ratio"),
        [
            (*names, *map(duration, (usual, now)), number(now / usual))
            for *names, usual, now in rows
        ],
    )
    if any(now > _HIGHEST_RATIO * usual for *_, usual, now in rows):
        raise Failed(f"An action took more than {_HIGHEST_RATIO} times as long as usual.")


def _on_real_drivers(waiting: int) -> list[Row]:
    with (
        clouds.scratch() as directory,
        _own_file_system(directory) as point,
        clouds.real("profile=lab", f"volume.backends.alpha.directory={point}") as skerry,
    ):
        return _compare("A frozen file system", skerry, partial(_frozen, point), waiting)


def _simulated(waiting: int) -> list[Row]:
    with clouds.simulated("profile=lab") as skerry:
        skerry.start()
        hang = partial(_delayed, skerry.client(ADMIN_CLOUD), "volume.write_image")
        image_id = id_in(make_image(skerry.user()))
        return _compare("One image, simulated", skerry, hang, waiting, imageRef=image_id)


def _compare(
    case: str, skerry: clouds.Skerry, hang: Hang, waiting: int, **fields: str
) -> list[Row]:
    """The usual time is taken before and after, since this machine's speed may drift."""
    stuck, admin = skerry.user(), User(User.auth_of(skerry.state, ADMIN_CLOUD))
    other = User(User.auth_of(skerry.state, MEMBER_CLOUD) | admin.register("other", "member"))

    def count(status: str) -> int:
        return int(stuck.get(VOLUMES, status=status, limit=1, with_count="true")["count"])

    stuck.http.headers["OpenStack-API-Version"] = "volume latest"
    _round(other)
    usual = [_round(other) for _ in range(_ROUNDS // 2)]
    with hang():
        progress(f"{case}: requesting {waiting} volumes")
        for _ in range(waiting):
            request_volume(stuck, availability_zone="az1", **fields)
        meanwhile = [_round(other) for _ in range(_ROUNDS)]
        if count("creating") != waiting:
            raise Failed("Some of the creates did not wait.")
    progress(f"{case}: letting them finish")
    timing.until(lambda: not count("creating"), "the creates to end")
    if count("available") != waiting:
        raise Failed("Some of the creates that waited have failed.")
    usual += [_round(other) for _ in range(_ROUNDS // 2)]
    medians = zip(_ACTIONS, timing.medians(usual), timing.medians(meanwhile), strict=True)
    return [(case, *each) for each in medians]


def _round(user: User) -> list[float]:
    """Return the seconds that each of `_ACTIONS` takes."""
    paths: list[str] = []

    def create() -> None:
        paths.append(request_volume(user, availability_zone="az2"))
        timing.until(lambda: user.get(paths[0])["status"] == "available", "a volume")

    def attach() -> None:
        paths.append(connect(user, paths[0])[0])

    def delete() -> None:
        user.request("DELETE", path := paths.pop())
        timing.until(lambda: user.http.get(path).status_code == 404, f"{path} to go")

    return [timing.seconds(action) for action in (create, attach, delete, delete)]


@contextmanager
def _own_file_system(directory: Path) -> Iterator[Path]:
    (image := directory / "disk").touch()
    os.truncate(image, 2**40)
    programs.run("mkfs.xfs", "-q", "-l", "size=64m", image)
    mounts.mount(image, point := directory / "mounted", "--options", "loop")
    try:
        yield point
    finally:
        mounts.unmount_below(point)


@contextmanager
def _frozen(point: Path) -> Iterator[None]:
    programs.run("fsfreeze", "--freeze", point)
    try:
        yield
    finally:
        programs.run("fsfreeze", "--unfreeze", point)


@contextmanager
def _delayed(admin: Client, call: str) -> Iterator[None]:
    admin.post(_FAULTS, call=call, backend="alpha", delay=3600)
    try:
        yield
    finally:
        admin.request("DELETE", _FAULTS)
