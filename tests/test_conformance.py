"""OpenStack's own tests of Skerry's heart. docs/api.md says how to run the other suites."""

import subprocess

import pytest


@pytest.mark.slow
@pytest.mark.timeout(1200)
@pytest.mark.parametrize(("suite", "least"), [("share-adoption", 109), ("share-placement", 58)])
def test_tempest_finds_no_failure(start_skerry, drivers, suite, least, request, tmp_path):
    skerry = start_skerry(*(["--simulate"] if drivers == "simulated" else []))
    runner = request.config.rootpath / "scripts/conformance"
    command = [runner, skerry.state.clouds_yaml, suite, "--out", tmp_path / "tempest"]
    done = subprocess.run(command, capture_output=True, text=True, timeout=1100)
    assert done.returncode == 0, done.stdout + (tmp_path / "tempest/failures.txt").read_text()
    passed, _, failed, *_ = done.stdout.splitlines()[-1].split()
    assert (int(passed) >= least, int(failed)) == (True, 0), done.stdout
