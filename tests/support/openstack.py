"""The real command-line client."""

import json
import os
import sys
from importlib.metadata import entry_points
from pathlib import Path
from tempfile import TemporaryDirectory

from skerry.host import programs
from skerry.node.credentials import MEMBER_CLOUD
from tests.support.forking import processes

(_COMMAND,) = entry_points(group="console_scripts", name="openstack")


class OpenStack:
    """The unmodified `openstack`, with the clouds.yaml that `skerry up` wrote."""

    def __init__(self, skerry, cloud=MEMBER_CLOUD):
        self._environment = programs.ENVIRONMENT | {
            "OS_CLIENT_CONFIG_FILE": str(skerry.state.clouds_yaml),
            "OS_CLOUD": cloud,
            "HOME": str(skerry.state.path.parent),
        }

    def __call__(self, words, *arguments):
        command = ["openstack", *words.split(), *map(str, arguments)]
        with TemporaryDirectory() as scratch:
            outputs = Path(scratch, "out"), Path(scratch, "err")
            child = processes.Process(target=_run, args=(command, self._environment, outputs))
            child.start()
            try:
                child.join(timeout=300)
            finally:
                child.kill()
            # Not read_text(): it drops a console's carriage returns, which the API's text has.
            printed, complaints = (path.read_bytes().decode() for path in outputs)
        assert child.exitcode == 0, complaints or printed
        return printed

    def json(self, words, *arguments):
        return json.loads(self(words, *arguments, "--format", "json"))


def _run(command, environment, outputs):
    for stream, path in zip((sys.stdout, sys.stderr), outputs, strict=True):
        os.dup2(os.open(path, os.O_WRONLY | os.O_CREAT), stream.fileno())
    os.environ.clear()
    os.environ.update(environment)
    sys.argv = command
    sys.exit(_COMMAND.load()())
