"""The pages of nodes, and of draining one."""

from dataclasses import replace

from skerry.core.fields import Json
from skerry.dashboard.actions import Action, Request
from skerry.dashboard.api_client import Item
from skerry.dashboard.cells import Code, Message, Progress, Ref, Status, field
from skerry.dashboard.forms import Field
from skerry.dashboard.kinds import Kind, Panel

_NODES = "/skerry/v1/nodes"
_DRAIN = _NODES + "/{id}/drain"
_MOST_SHOWN = 50
_TONES = {"stays": "warn", "moving": "busy", "waiting": "idle", "moved": "good"}  # In this order.


def _moves(node: Item, *states: str) -> list[Json]:
    moves = node["drain"]["moves"] if node["drain"] else []
    return [each for state in states for each in moves if each["state"] == state]


def _drain_state(node: Item) -> str | None:
    return node["drain"]["state"] if node["drain"] else None


def _status(node: Item) -> Status:
    if node["state"] == "down" or not node["drain"]:
        return Status(node["state"])
    if _drain_state(node) != "finished":
        return Status("draining" if _drain_state(node) == "draining" else "ending_drain")
    return Status("partly_drained" if _moves(node, "stays") else "drained", shown_as="warn")


def _banner(node: Item) -> object:
    total, left = len(_moves(node, *_TONES)), len(_moves(node, "moving", "waiting"))
    match _drain_state(node):
        case None:
            return None
        case "ending":
            return Progress("It takes new resources again. The moves under way are completed.")
        case "draining" if node["state"] == "down":
            return "The node is down. Its drain goes on when it is back."
        case "draining":
            done = total - left
            return Progress(f"Draining: {done} of {total} done", done / total if total else None)
    staying = len(_moves(node, "stays"))
    told = f"{staying} of {total} could not be moved." if staying else "It is empty."
    return " ".join(
        [told, "It takes nothing new until you end the drain.", *node["drain"]["warnings"]]
    )


def _row(move: Json) -> list[object]:
    note = f"{move['percent']}%" if move["percent"] is not None else None
    return [
        Ref(f"{move['noun'].replace(' ', '-')}s", move["id"]),
        move["noun"].capitalize(),
        Status(move["state"], note, _TONES[move["state"]]),
        move["destination"] and Code(move["destination"]),
        move["detail"] and Message(move["detail"]),
    ]


def _panels(node: Item) -> list[Panel]:
    moves = _moves(node, *_TONES)
    cut = f": the first {_MOST_SHOWN} of {len(moves):,}" if len(moves) > _MOST_SHOWN else ""
    backends = [
        [
            each["name"],
            each["service"].capitalize(),
            each["zone"],
            Status(each["state"], each["outage"]),
        ]
        for each in node["backends"]
    ]
    return [
        Panel(
            f"Moves{cut}",
            "",
            headings=("Name", "Kind", "State", "Moved to", "Remarks"),
            rows=[_row(each) for each in moves[:_MOST_SHOWN]],
        ),
        Panel(
            "Back ends",
            "It runs none.",
            headings=("Name", "Service", "Zone", "State"),
            rows=backends,
        ),
    ]


_BEGIN = Action(
    "drain",
    "Drain",
    Request("PUT", _DRAIN, "drain"),
    lambda _: [
        Field(
            "any_zone",
            "Move to another zone what cannot stay in its own",
            "flag",
            hint="Otherwise a server, volume or share stays in the zone that its owner asked for.",
        )
    ],
    about="Its servers, volumes and shares move to other nodes, and it takes no new ones.",
    when=lambda node: _drain_state(node) in (None, "ending"),
)

NODES = Kind(
    "nodes",
    "node",
    _NODES,
    {
        "Address": field("address", Code),
        "Zones": lambda node: ", ".join(sorted({each["zone"] for each in node["backends"]})),
        "Version": field("version"),
    },
    about="The machines that run Skerry. Drain one before you switch it off.",
    listed_at="",
    sorts={"Name": "name"},
    status=_status,
    owner=None,
    banner=_banner,
    panels=_panels,
    actions=[
        _BEGIN,
        replace(
            _BEGIN,
            name="drain-again",
            label="Try again",
            when=lambda node: _drain_state(node) == "finished" and _moves(node, "stays"),
        ),
        Action(
            "undrain",
            "End drain",
            Request("DELETE", _DRAIN),
            warning="It takes new servers, volumes and shares again. Moves that are under way are "
            "completed, and nothing moves back.",
            when=lambda node: _drain_state(node) in ("draining", "finished"),
        ),
    ],
)
