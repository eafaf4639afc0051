"""The manual's commands work as printed, on real drivers.

Each script in pages/ follows one page. Its line `printed WORDS` stands for the page's block that
begins with those words, and `not_run WORDS` passes one over. A word in capitals, such as SHARE_ID,
is replaced by the output of the script's function of that name.
"""

import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support import manual

HERE = Path(__file__).parent
SCRIPTS = sorted(HERE.glob("pages/*.sh"))
_REFERENCE = re.compile(r"^ *(printed|not_run) (.+)", re.MULTILINE)


def expand(script):
    """Return a script with the page's blocks in it, and the commands that it does not mention."""
    text, page = script.read_text(), f"docs/{script.stem}.md"
    left = manual.blocks(page)
    blocks = left + manual.blocks(page, "toml")

    def block_of(reference):
        (words,) = shlex.split(reference[2], comments=True)
        (block,) = [each for each in blocks if " ".join(each.split()).startswith(words)]
        left[:] = [each for each in left if each != block]
        for name in re.findall(r"^([A-Z_]+)\(\)", text, re.MULTILINE):
            block = re.sub(rf'\b{name}(?=")', f"'$({name})'", block)  # In JSON, in single quotes.
            block = re.sub(rf"(?<!\$\()\b{name}\b", f"$({name})", block)
        return block if reference[1] == "printed" else ""

    return _REFERENCE.sub(block_of, text), left


def test_each_script_covers_its_page():
    assert [block for script in SCRIPTS for block in expand(script)[1]] == []


@pytest.mark.extended
@pytest.mark.timeout(1800)
@pytest.mark.parametrize("script", SCRIPTS, ids=lambda script: script.stem)
def test_a_page_runs_as_printed(script, guest_image, tmp_path):
    """The demo's guest stands in for Debian's image."""
    (tmp_path / "debian.qcow2").symlink_to(guest_image)
    (tmp_path / "page.sh").write_text((HERE / "machine.sh").read_text() + expand(script)[0])
    variables = {
        "PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}",
        "checkout": str(manual.ROOT),
    }
    namespaces = ["--net", "--mount", "--pid", "--mount-proc", "--fork", "--kill-child"]
    with (output := tmp_path / "output").open("w") as file:
        done = subprocess.run(
            ["unshare", *namespaces, "bash", "page.sh"],
            env=variables,
            cwd=tmp_path,
            stdin=subprocess.DEVNULL,
            stdout=file,
            stderr=file,
            timeout=1700,
        )
    assert re.findall("FAILED: .*", output.read_text()) == [], output
    assert done.returncode == 0, output
