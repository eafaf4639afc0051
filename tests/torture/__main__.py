"""Kill Skerry inside every operation, and check that nothing is lost, stuck or leaked."""

import argparse
import math
import shutil
import signal
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path

from tests.support import postgresql
from tests.torture.run import OPERATIONS, torture

parser = argparse.ArgumentParser(prog="scripts/torture", description=__doc__)
parser.add_argument("--kills", type=int, default=50)
parser.add_argument("--minutes", type=float, default=math.inf, help="begin no round after this")
parser.add_argument("--seed", type=int, default=1)
parser.add_argument("--real", action="store_true", help="use the real drivers, as root")
parser.add_argument("--postgresql", action="store_true", help="use a private PostgreSQL")
parser.add_argument(
    "--only", default="", metavar="PATTERN", help="play the scenarios whose names match it"
)
arguments = parser.parse_args()

signal.signal(signal.SIGTERM, signal.default_int_handler)  # So that the machine is cleared.
with ExitStack() as stack:
    state_dir = Path(tempfile.mkdtemp(prefix="skerry-torture-"), "state")
    server = arguments.postgresql and stack.enter_context(postgresql.running())
    tally = torture(
        state_dir,
        arguments.kills,
        arguments.seed,
        real=arguments.real,
        new_database=server and server.new_database,
        only=arguments.only,
        minutes=arguments.minutes,
    )
print(*tally.table(OPERATIONS), *(each.splitlines()[-1] for each in tally.violations), sep="\n")
print(tally)
if not tally.violations:
    shutil.rmtree(state_dir.parent)
sys.exit(bool(tally.violations))
