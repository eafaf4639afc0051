"""Running the manual's examples, as a reader would type them."""

import os
import re
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[2]


def blocks(page, language="sh"):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text(), re.DOTALL)


def run(skerry, cloud, commands, directory):
    """Return what the commands print, signed in to one of the clouds in clouds.yaml."""
    variables = {
        "PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}",
        "HOME": str(directory),
        "SKERRY_STATE_DIR": str(skerry.state.path),
        "OS_CLIENT_CONFIG_FILE": str(skerry.state.clouds_yaml),
        "OS_CLOUD": cloud,
    }
    done = subprocess.run(
        ["bash", "-ec", "".join(commands)],
        env=os.environ | variables,
        cwd=directory,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        timeout=1200,
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout
