"""Run a suite of Tempest against a cloud on loopback.

It fails if a test fails that conformance/known-failures/ does not list. A class whose set-up
fails counts as one failure, however many tests it holds.
"""

import argparse
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import yaml

from conformance import results, settings
from conformance.cloud import Cloud

_HERE = Path(__file__).resolve().parent
_SECONDS = 2 * 3600


def _arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="scripts/conformance", description=__doc__)
    add = parser.add_argument
    add("clouds", type=Path, help="the clouds.yaml that `skerry up` wrote")
    add("suite", help="a list in conformance/suites/, or a regular expression of test ids")
    add("--no-share-servers", action="store_true", help="test the back ends without them")
    add("--image", type=Path, help="a bootable raw or qcow2 disk, which real guests need")
    add("--workers", type=int, default=6)
    add("--set", action="append", default=[], metavar="SECTION.KEY=VALUE", help="for Tempest")
    add("--out", type=Path, help="where logs and results go (default: a temporary directory)")
    return parser.parse_args()


def _write_exclusions(cloud: Cloud, path: Path) -> None:
    is_simulated = cloud.get("/skerry/v1/status")["status"]["simulated"]
    names = ["exclude.txt"] if is_simulated else ["exclude.txt", "exclude-real.txt"]
    path.write_text("".join((_HERE / name).read_text() for name in names))


def _run_tempest(suite: str, workers: int, out: Path) -> bytes:
    listed = {path.stem: path for path in _HERE.glob("suites/*.txt")}
    command = [
        *(Path(sys.executable).with_name("tempest"), "run", "--subunit"),
        *("--config-file", out / "tempest.conf", "--concurrency", str(workers)),
        *(("--include-list", listed[suite]) if suite in listed else ("--regex", suite)),
        *("--exclude-list", out / "exclude.txt"),
    ]
    direct = {name: text for name, text in os.environ.items() if "_proxy" not in name.lower()}
    with (out / "stderr.log").open("w") as log:
        return subprocess.run(
            command,
            cwd=out,
            env=direct | {"PYTHON": sys.executable},
            stdout=subprocess.PIPE,
            stderr=log,
            timeout=_SECONDS,
        ).stdout


def main() -> int:
    arguments = _arguments()
    out = (arguments.out or Path(tempfile.mkdtemp(prefix="tempest-"))).resolve()
    out.mkdir(parents=True, exist_ok=True)
    cloud = Cloud(yaml.safe_load(arguments.clouds.read_text())["clouds"]["skerry-admin"]["auth"])
    learnt = settings.learn(cloud, not arguments.no_share_servers, arguments.image, out)
    settings.write(out / "tempest.conf", _HERE / "tempest.conf", learnt, arguments.set)
    _write_exclusions(cloud, out / "exclude.txt")
    stream = _run_tempest(arguments.suite, arguments.workers, out)
    return 0 if results.report(stream, _HERE / "known-failures", out) else 1


sys.exit(main())
