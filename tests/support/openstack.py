"""The real command-line clients."""

import json
import sys
from pathlib import Path

from skerry.host import programs
from skerry.node.credentials import MEMBER_CLOUD


class OpenStack:
    """The unmodified `openstack`, with the clouds.yaml that `skerry up` wrote."""

    def __init__(self, skerry, cloud=MEMBER_CLOUD):
        self._command = [
            *("env", f"OS_CLIENT_CONFIG_FILE={skerry.state.clouds_yaml}", f"OS_CLOUD={cloud}"),
            f"HOME={skerry.state.path.parent}",  # For its cache of plug-ins.
            Path(sys.executable).with_name("openstack"),
        ]

    def __call__(self, words, *arguments):
        return programs.run(*self._command, *words.split(), *arguments, timeout=300)

    def json(self, words, *arguments):
        return json.loads(self(words, *arguments, "--format", "json"))
