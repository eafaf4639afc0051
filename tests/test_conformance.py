"""OpenStack's own tests of Skerry's heart. docs/api.md says how to run the other suites."""

import subprocess

import pytest


@pytest.mark.slow
@pytest.mark.timeout(1200)
@pytest.mark.parametrize(
    "drivers",
    [
        pytest.param("real", marks=pytest.mark.root),
        pytest.param("simulated", marks=pytest.mark.extended),
    ],
)
@pytest.mark.parametrize(
    ("suite", "least"),
    [("share-adoption", 109), pytest.param("share-placement", 58, marks=pytest.mark.extended)],
)
def test_tempest_finds_no_failure(start_skerry, drivers, suite, least, request, tmp_path):
    skerry = start_skerry(*(["--simulate"] if drivers == "simulated" else []))
    runner = request.config.rootpath / "scripts/conformance"
    command = [runner, skerry.state.clouds_yaml, suite, "--out", tmp_path / "tempest"]
    done = subprocess.run(command, capture_output=True, text=True, timeout=1100)
    assert done.returncode == 0, done.stdout + (tmp_path / "tempest/failures.txt").read_text()
    passed, _, failed, *_ = done.stdout.splitlines()[-1].split()
    assert (int(passed) >= least, int(failed)) == (True, 0), done.stdout


@pytest.mark.slow
@pytest.mark.settings('network.dns_upstreams=["127.0.0.1"]')
def test_no_guest_is_booted_on_a_cloud_that_forwards_dns(real_skerry, request, tmp_path):
    runner = request.config.rootpath / "scripts/conformance"
    command = [runner, real_skerry.state.clouds_yaml, "consoles", "--image", tmp_path / "absent"]
    done = subprocess.run(
        [*command, "--out", tmp_path], capture_output=True, text=True, timeout=120
    )
    assert done.returncode == 1
    assert "would forward the DNS queries of Tempest's guests to 127.0.0.1" in done.stderr
