"""Places for a repository, each as the settings that name it."""

import os
import re
import subprocess
from contextlib import contextmanager
from pathlib import Path

import pytest

from skerry.cli.client import until
from skerry.core import files
from skerry.host import programs

NEWER_TOOLS = Path(__file__).parents[2] / ".tools/conda/bin"


def newer(program):
    if not (path := NEWER_TOOLS / program).exists():
        pytest.skip(f"scripts/setup needs micromamba to install a recent {program}")
    return path


def at(address, tmp_path, *further):
    (password := tmp_path / "backup.password").write_text("correct horse\n")
    own = (f"repository={address}", f"password_file={password}", "retry_seconds=2", *further)
    return [f"backup.{each}" for each in own]


def locks_in(repository):
    """restic first writes a lock under another name, which means nothing to it."""
    return [each for each in files.children(repository / "locks") if len(each.name) == 64]


def over_sftp(machine, tmp_path):
    command = f'options={{"sftp.command" = "ssh -F {machine.ssh_config} filer -s sftp"}}'
    return at("sftp:filer:/data/repository", tmp_path, command)


@contextmanager
def s3_server(tmp_path):
    """Serve S3 on loopback. Without keys, restic would ask a metadata service for some."""
    (root := tmp_path / "s3").mkdir()
    command = [newer("rclone"), "serve", "s3", root, "--addr=127.0.0.1:0", "--auth-key=key,secret"]
    with (log := tmp_path / "s3.log").open("w") as output:
        server = subprocess.Popen(
            programs.tied_to_skerry([*command, f"--config={os.devnull}"]), stderr=output
        )
    try:
        port = until(lambda: re.search(r"127.0.0.1:(\d+)", log.read_text()), "rclone")[1]
        keys = ("environment.AWS_ACCESS_KEY_ID=key", "environment.AWS_SECRET_ACCESS_KEY=secret")
        yield server, at(f"s3:http://127.0.0.1:{port}/skerry", tmp_path, *keys)
    finally:
        server.kill()
        server.wait(60)
