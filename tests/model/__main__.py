"""Send random conflicting requests, and check that no data is lost which nobody asked to delete."""

import argparse
import logging
import shutil
import sys
import tempfile
from pathlib import Path

from tests.model.run import run
from tests.support import machine

parser = argparse.ArgumentParser(prog="scripts/model", description=__doc__)
parser.add_argument("--actions", type=int, default=2000)
parser.add_argument("--seed", type=int, default=1)
parser.add_argument("--real", action="store_true", help="use the real drivers, as root")
arguments = parser.parse_args()

home = Path(tempfile.mkdtemp(prefix="skerry-model-"))
logging.basicConfig(filename=home / "log", format="%(asctime)s %(message)s")
try:
    outcome = run(home / "state", arguments.actions, arguments.seed, real=arguments.real)
finally:
    if arguments.real:
        machine.sweep(home / "state")
for name, count in sorted(outcome.sent.items()):
    print(f"{name}: {outcome.accepted[name]} of {count} accepted")
print(*outcome.violations, outcome, sep="\n")
if outcome.violations:
    (home / "requests").write_text("\n".join(outcome.trace))
    sys.exit(f"The cloud, its log and the last requests are in {home}.")
shutil.rmtree(home)
