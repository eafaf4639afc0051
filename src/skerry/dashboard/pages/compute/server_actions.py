"""What can be done to a server as a whole."""

from dataclasses import replace

from skerry.core.fields import Json
from skerry.dashboard import actions, forms
from skerry.dashboard.actions import Action, action_on, minor
from skerry.dashboard.api_client import Item
from skerry.dashboard.cells import Ref
from skerry.dashboard.forms import Field, Option, Picker
from skerry.dashboard.pages.compute import flavors

_SERVERS = "/compute/v2.1/servers"
_WAYS = [
    Option("SOFT", "Clean", "The guest is asked, and is given time"),
    Option("HARD", "Immediate", "The power is cut, and unsaved data is lost"),
]
_SHUTDOWN = Field(
    "shutdown_type", "Shutdown", "radio", _WAYS, default="SOFT", error_phrases=["HARD"]
)
FLAVOR = Field(
    "flavorRef",
    "Flavor",
    "select",
    flavors.PICKER,
    required=True,
    error_phrases=["flavor", "cores", "for ram", "cannot shrink"],
)


def _action(label: str, name: str, *fields: Field, about: str = "", warning: str = "") -> Action:
    slug, request = label.lower().replace(" ", "-"), action_on(_SERVERS, name)
    return Action(slug, label, request, (lambda _: fields) if fields else None, about, warning)


def _way_back(action: Action, *statuses: str) -> Action:
    """It undoes a state, so to say that the server is not in that state would be noise."""
    return replace(action, when=lambda server: server["status"] in statuses)


def _rescue_password(_server: Item, _values: Json, password: str) -> str:
    return f"The rescue password is {password}"


def _rebuilding(server: Item) -> list[Field]:
    own = server["image"]["id"] if server["image"] else ""
    return [
        Field(
            "imageRef",
            "Image",
            "select",
            Picker("images", {"status": "active"}),
            required=True,
            default=own,
            blank="Choose one",
        )
    ]


def _fate_of_volumes(server: Item) -> dict[str, list[Ref]]:
    attached = server["os-extended-volumes:volumes_attached"]
    return {
        label: [Ref("volumes", x["id"]) for x in attached if x["delete_on_termination"] == goes]
        for label, goes in {"Volumes that are deleted": True, "Volumes that stay": False}.items()
    }


_CONFIRM = "You then confirm or revert."
ACTIONS = [
    _way_back(_action("Start", "os-start"), "SHUTOFF"),
    _way_back(_action("Unpause", "unpause"), "PAUSED"),
    _way_back(_action("Resume", "resume"), "SUSPENDED"),
    _way_back(_action("Unrescue", "unrescue"), "RESCUE"),
    _way_back(_action("Unshelve", "unshelve"), "SHELVED", "SHELVED_OFFLOADED"),
    _way_back(
        _action(
            "Confirm resize",
            "confirmResize",
            warning="The server's former disks are deleted, and there is no going back.",
        ),
        "VERIFY_RESIZE",
    ),
    _way_back(
        _action(
            "Revert resize",
            "revertResize",
            warning="What was written to its local disks since the move is lost.",
        ),
        "VERIFY_RESIZE",
    ),
    replace(_action("Unlock", "unlock"), when=lambda server: server["locked"]),
    _action("Stop", "os-stop", _SHUTDOWN, about="Its disks are kept."),
    _action("Reboot", "reboot", replace(_SHUTDOWN, name="type")),
    *minor(
        _action("Pause", "pause"),
        _action("Suspend", "suspend"),
        replace(
            _action(
                "Rescue",
                "rescue",
                _SHUTDOWN,
                about="It boots from a fresh copy of its image, with its own disk attached.",
            ),
            then=_rescue_password,
        ),
        replace(
            _action(
                "Rebuild",
                "rebuild",
                warning="Its root disk, even if that is a volume, is replaced by a fresh copy of "
                "the image. What that disk and its ephemeral disks hold is lost.",
            ),
            fields=_rebuilding,
        ),
        _action(
            "Resize",
            "resize",
            FLAVOR,
            _SHUTDOWN,
            about=f"It restarts in the new flavor. {_CONFIRM}",
        ),
        _action("Migrate", "migrate", _SHUTDOWN, about=f"It restarts on another host. {_CONFIRM}"),
        replace(
            _action(
                "Migrate live",
                "os-migrateLive",
                warning="It moves to another host while it runs, and pauses briefly.",
            ),
            body=lambda *_: {"host": None, "block_migration": "auto"},
        ),
        _action(
            "Shelve",
            "shelve",
            _SHUTDOWN,
            warning="It leaves its host. Its root disk is kept, and its ephemeral disks are lost.",
        ),
        _action("Save as image", "createImage", forms.name_field(required=True)),
        replace(
            _action(
                "Lock",
                "lock",
                Field("locked_reason", "Reason"),
                about="A locked server cannot be changed or deleted.",
            ),
            when=lambda server: not server["locked"],
        ),
    ),
    actions.editing(_SERVERS, "server"),
    actions.status_reset(_SERVERS, "os-resetState", "state", "active", "error"),
    replace(
        actions.deletion(
            _SERVERS,
            "server",
            "Its local disks are deleted, with any volumes that are marked to go with it. "
            "They cannot be brought back.",
        ),
        facts=_fate_of_volumes,
    ),
]
