"""Skerry outside its checkout."""

import os
import shutil
import subprocess
import sys

import pytest

from skerry.cli.demo.tour import leftovers


def run(*command, cwd):
    environment = {name: text for name, text in os.environ.items() if name != "PYTHONPATH"}
    done = subprocess.run(
        command, cwd=cwd, env=environment, capture_output=True, text=True, timeout=540
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture
def checkout(request):
    return request.config.rootpath


@pytest.fixture
def install(checkout, tmp_path):
    def installed(source):
        uv, pins = checkout / ".tools/bin/uv", checkout / "requirements/run.txt"
        run(uv, "venv", "--python", sys.executable, "venv", cwd=tmp_path)
        run(uv, "pip", "install", "--python", "venv", "--constraint", pins, source, cwd=tmp_path)
        return tmp_path / "venv/bin/skerry"

    yield installed
    shutil.rmtree(tmp_path / "venv", ignore_errors=True)


@pytest.mark.slow
@pytest.mark.root
def test_the_demo_runs_on_real_drivers_from_a_wheel(checkout, install, tmp_path):
    run(checkout / ".tools/bin/uv", "build", "--wheel", "--out-dir", tmp_path, cwd=checkout)
    skerry = install(*tmp_path.glob("*.whl"))
    told = run(skerry, "demo", "--state-dir", tmp_path / "tour", cwd=tmp_path)
    assert "what it had not synced is on the volume" in told
    assert "No process, mount, loop device or namespace is left." in told
    assert list((tmp_path / "tour").iterdir()) == []
    assert leftovers(tmp_path) == []


@pytest.mark.extended
def test_the_simulated_demo_runs_from_a_git_url(checkout, install, tmp_path):
    repository = tmp_path / "repository"
    shutil.copytree(checkout / "src", repository / "src")
    for name in ("pyproject.toml", "README.md", ".gitignore"):
        shutil.copy(checkout / name, repository)
    git = ("git", "-c", "user.name=Skerry", "-c", "user.email=skerry@localhost")
    for words in ("init", "add .", "commit --message Copy"):
        run(*git, *words.split(), cwd=repository)
    skerry = install(f"git+file://{repository}")
    told = run(skerry, "demo", "--simulate", "--state-dir", tmp_path / "tour", cwd=tmp_path)
    assert "Findings: none." in told
