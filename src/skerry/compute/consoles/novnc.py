"""Checking that noVNC, the browser's viewer for a guest's screen, is installed."""

from pathlib import Path

from skerry.compute.settings import ConsoleSettings
from skerry.core.backend import Blocker
from skerry.core.errors import Unavailable

NOVNC_PAGE = "vnc_lite.html"


def novnc_blocker(settings: ConsoleSettings) -> Blocker | None:
    if Path(settings.novnc_dir, NOVNC_PAGE).is_file():
        return None
    remedy = "sudo apt-get install novnc, or set compute.console.novnc_dir"
    return Blocker(f"noVNC is not installed in {settings.novnc_dir}", remedy)


def require_novnc(settings: ConsoleSettings) -> None:
    if blocker := novnc_blocker(settings):
        raise Unavailable(f"Guests' screens cannot be shown: {blocker.problem} ({blocker.remedy}).")
