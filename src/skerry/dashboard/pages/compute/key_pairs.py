"""The pages of a user's key pairs."""

from skerry.core.fields import Json
from skerry.dashboard import actions
from skerry.dashboard.actions import Action, Request, Revealed
from skerry.dashboard.api_client import Item
from skerry.dashboard.cells import (
    CREATED,
    Code,
    Download,
    copyable,
    field,
)
from skerry.dashboard.forms import Field
from skerry.dashboard.kinds import Kind

_KEY_PAIRS = "/compute/v2.1/os-keypairs"
_NAME = Field("name", "Name", required=True, error_phrases=["already exists"])


def _view(found: Json) -> Json:
    """A list wraps each key pair once more, and its name serves as its id."""
    pair = found.get("keypair", found)
    return {**pair, "id": pair["name"]}


def _private_key(_blank: Item, _values: Json, pair: Json) -> Revealed:
    return Revealed(
        "Skerry does not keep the private key, so download it now. Then run chmod 600 on it.",
        {"Private key": Download(f"{pair['name']}.pem", pair["private_key"])},
    )


KEY_PAIRS = Kind(
    "key-pairs",
    "key pair",
    _KEY_PAIRS,
    {"Fingerprint": field("fingerprint", Code)},
    about="Your SSH keys, which a new server lets in. They are yours in every project.",
    empty="Import your public key, and choose it when you create a server.",
    listed_at="",
    sorts={"Name": "name"},
    view=_view,
    status=None,
    facts={"Created": CREATED, "Public key": field("public_key", copyable)},
    owner=None,
    creations=[
        Action(
            "import",
            "Import public key",
            Request("POST", _KEY_PAIRS, "keypair"),
            lambda _: [
                _NAME,
                Field(
                    "public_key",
                    "Public key",
                    "area",
                    required=True,
                    hint="The line in a file such as ~/.ssh/id_ed25519.pub.",
                    error_phrases=["public key"],
                ),
            ],
            makes="key-pairs",
            made_id=lambda pair: pair["name"],
        ),
        Action(
            "new",
            "Create key pair",
            Request("POST", _KEY_PAIRS, "keypair", "compute 2.91"),  # Later versions only import.
            lambda _: [_NAME],
            then=_private_key,
            makes="key-pairs",
            made_id=lambda pair: pair["name"],
        ),
    ],
    actions=[
        actions.deletion(_KEY_PAIRS, "key pair", "Servers that have the key still let it in.")
    ],
)
