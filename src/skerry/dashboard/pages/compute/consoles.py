"""A server's screen, its serial console and its console log."""

import re
from collections.abc import Callable
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

from skerry.core.fields import Json
from skerry.dashboard.actions import Action, Request, action_on, minor
from skerry.dashboard.api_client import Item
from skerry.dashboard.cells import (
    Console,
    Embedded,
)

TERM_JS = Path("/usr/share/javascript/term.js")
TERMINAL = "/static/terminal.html"

_SERVERS = "/compute/v2.1/servers"
_LOG_LINES = 1000
_ESCAPE_SEQUENCE = re.compile(
    r"\x1b(?:\[[0-?]*[ -/]*[@-~]"  # Colours and movements.
    r"|[]P^_][^\x07\x1b\n]*(?:\x07|\x1b\\)?"  # Titles, and other strings.
    r"|[ -/]*[0-~])"
)
_CONTROL = re.compile(r"[\x00-\x07\x0b\x0c\x0e-\x1f\x7f]")


def plain_text(log: str) -> str:
    """Return the text that a terminal would show of each line."""
    return "\n".join(map(_overwritten, _CONTROL.sub("", _ESCAPE_SEQUENCE.sub("", log)).split("\n")))


def _overwritten(line: str) -> str:
    """A progress line is written again after each carriage return, and a backspace corrects."""
    shown: list[str] = []
    for character in next((each for each in reversed(line.split("\r")) if each.strip()), ""):
        shown[-1:] = [] if character == "\b" else [*shown[-1:], character]
    return "".join(shown)


def _screen(server: Item, console: Json) -> Embedded | str:
    if server.api.get("/skerry/v1/status")["simulated"]:
        return "A simulated guest has no screen."
    return Embedded("Screen", console["url"] + "&scale=true")


def _terminal(_server: Item, console: Json) -> Embedded | str:
    if not (TERM_JS / "term.js").is_file():
        return (
            "The terminal is not installed on Skerry's machine: sudo apt-get install libjs-term.js"
        )
    (token,) = parse_qs(urlsplit(console["url"]).query)["token"]
    return Embedded("Serial console", f"{TERMINAL}#{token}")


def _remote(
    name: str, label: str, protocol: str, kind: str, shows: Callable[[Item, Json], object]
) -> Action:
    return Action(
        name,
        label,
        Request("POST", _SERVERS + "/{id}/remote-consoles", "remote_console"),
        body=lambda *_: {"protocol": protocol, "type": kind},
        shows=shows,
    )


ACTIONS = [
    _remote(
        "screen",
        "Screen",
        "vnc",
        "novnc",
        _screen,
    ),
    *minor(
        _remote("serial", "Serial console", "serial", "serial", _terminal),
        Action(
            "console",
            "Console log",
            action_on(_SERVERS, "os-getConsoleOutput"),
            body=lambda *_: {"length": _LOG_LINES},
            shows=lambda _, log: Console(plain_text(log)),
        ),
    ),
]
