"""Reading the Previous Versions of the file `note`."""

import re

from skerry.host import programs
from tests.share.file_clients import smbclient


def versions(host, export, login=None):
    """Return the names of a file's versions, from the oldest."""
    printed = programs.run(*host.enter, *smbclient(export, login), "--command", "allinfo note")
    return sorted(re.findall(r"(?m)^@GMT\S+$", printed))


def notes(host, export, login=None):
    return [host.read(export, f"{each}/note", login) for each in versions(host, export, login)]
