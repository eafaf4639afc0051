"""The API's messages for a person: with resources' names for their ids, and statuses in words."""

import re
from collections.abc import Iterator

from skerry.dashboard.api_client import ApiClient
from skerry.dashboard.cells import Code, Ref
from skerry.dashboard.pages import KINDS

# One that is part of a path or of a longer name stays as it is.
_ID = re.compile(
    r"(?<![\w/-])'?([0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|[0-9a-f]{32})'?(?![\w/-])"
)
# A refused change of status lists every status that would do, and names the passing one.
_LIFECYCLE = re.compile(r" or (?:error_[a-z_]+|[a-z_]+_error)\b| to become [a-z_-]+(?=\.)")
_STATUS = re.compile(r"\b((?:is|be|or|become|hint) )([a-z]+(?:_[a-z]+)+)\b")


def parts(api: ApiClient, message: str) -> Iterator[str | Ref | Code]:
    message = _STATUS.sub(lambda x: x[1] + x[2].replace("_", " "), _LIFECYCLE.sub("", message))
    end = 0
    for found in _ID.finditer(message):
        text, end = message[end : found.start()], found.end()
        ref, label = _named(api, found[1], message[: found.start()].lower())
        # The label of what has no name begins with its noun, which the message has just said.
        noun = label.removesuffix(found[1][:8])
        yield text[: -len(noun)] if noun and text.lower().endswith(noun.lower()) else text
        yield ref
    yield message[end:]


def _named(api: ApiClient, record_id: str, before: str) -> tuple[Ref | Code, str]:
    """Look an id up as each kind that the message has spoken of, the nearest first."""
    places = {slug: before.rfind(kind.noun.split()[-1].lower()) for slug, kind in KINDS.items()}
    spoken = sorted((slug for slug in places if places[slug] >= 0), key=lambda x: -places[x])
    usual = ("shares", "volumes", "servers", "projects")
    for slug in dict.fromkeys((*spoken, *usual)):
        if item := KINDS[slug].find(api, record_id):
            return Ref(slug, record_id), KINDS[slug].label(item)
    return Code(record_id[:8]), ""
