"""What a user's test pays for a cloud of its own."""

import statistics

from benchmarks import clouds, floors, limits, timing
from benchmarks.floors import Floor
from benchmarks.printing import duration, spread
from skerry.testing import simulated_cloud

_FLOOR_SECONDS = 1.1
_ROUNDS = 9


def run() -> list[Floor]:
    """Time the start and the end of the cloud behind the pytest fixture."""
    _use_a_cloud()  # A session's first also imports Skerry.
    times = [timing.seconds(_use_a_cloud) for _ in range(_ROUNDS)]
    is_met, most = statistics.median(times) <= _FLOOR_SECONDS, f"At most {_FLOOR_SECONDS} s"
    judged = [Floor("A new cloud for a test", spread(times, duration), most, is_met, limits.START)]
    floors.report(judged)
    return judged


def _use_a_cloud() -> None:
    with clouds.scratch() as directory, simulated_cloud(directory / "state"):
        pass
