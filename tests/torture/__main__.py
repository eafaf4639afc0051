"""Send random requests to every service while killing Skerry, and check that none is lost."""

import argparse
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path

from tests.support import machine, postgresql
from tests.torture.run import torture

parser = argparse.ArgumentParser(prog="scripts/torture", description=__doc__)
parser.add_argument("--kills", type=int, default=50)
parser.add_argument("--seed", type=int, default=1)
parser.add_argument("--real", action="store_true", help="use the real drivers, as root")
parser.add_argument("--postgresql", action="store_true", help="use a private PostgreSQL")
arguments = parser.parse_args()

with ExitStack() as stack:
    state_dir = Path(tempfile.mkdtemp(prefix="skerry-torture-"), "state")
    stack.callback(machine.sweep, state_dir)
    url = stack.enter_context(postgresql.running()).new_database() if arguments.postgresql else None
    outcome = torture(state_dir, arguments.kills, arguments.seed, real=arguments.real, database=url)
print(*outcome.violations, outcome, f"The cloud and its log are in {state_dir.parent}.", sep="\n")
sys.exit(bool(outcome.violations))
