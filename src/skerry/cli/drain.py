"""`skerry node drain` and `undrain`: clients of the public API, signed in as the administrator."""

import time
from pathlib import Path
from urllib.parse import quote

import msgspec

from skerry.cli import printing, sign_in
from skerry.core.errors import Unavailable
from skerry.node.credentials import ADMIN_CLOUD
from skerry.node.drain.tables import Move

_POLL_SECONDS = 0.5


def drain(state_dir: Path | None, name: str, *, any_zone: bool) -> int:
    """Print each move as it goes. Return the exit status, which is 1 if anything stays."""
    api = sign_in.client(state_dir, ADMIN_CLOUD)
    api.request("PUT", _path(name), json={"drain": {"any_zone": any_zone}})
    printing.lines([f"Draining {name}. It takes nothing new until `skerry node undrain {name}`."])
    told: dict[str, str] = {}
    while True:
        found = api.get(_path(name))
        moves = msgspec.convert(found["moves"], list[Move])
        for number, move in enumerate(moves, 1):
            if move.state != "waiting" and told.get(move.id) != (line := _tell(move)):
                printing.lines([f"[{number}/{len(moves)}] {line}"])
                told[move.id] = line
        if found["state"] == "finished":
            break
        if found["node_is_down"]:
            raise Unavailable(f"The node {name} is down. Its drain goes on when it is back.")
        time.sleep(_POLL_SECONDS)
    printing.lines(f"Warning: {warning}" for warning in found["warnings"])
    if staying := sum(move.state == "stays" for move in moves):
        printing.lines([f"{name} is not empty: {staying} of {len(moves)} could not be moved."])
    else:
        printing.lines([f"{name} has no servers, volumes or shares left."])
    return int(bool(staying))


def undrain(state_dir: Path | None, name: str) -> None:
    sign_in.client(state_dir, ADMIN_CLOUD).request("DELETE", _path(name))
    printing.lines([f"{name} takes servers, volumes and shares again. Nothing moves back."])


def _path(name: str) -> str:
    return f"/skerry/v1/nodes/{quote(name, safe='')}/drain"


def _tell(move: Move) -> str:
    subject = f"{move.noun.capitalize()} {move.id}" + (f" {move.name!r}" if move.name else "")
    if move.state == "moving":
        return f"{subject} is moving" + ("." if move.percent is None else f": {move.percent}%.")
    if move.state == "stays":
        return f"{subject} stays. {move.detail}"
    where = f"has moved to {move.destination}" if move.destination else "has left its host"
    return f"{subject} {where}. {move.detail or ''}".strip()
