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
_STATUS = re.compile(r"\b((?:is|be|or|become) )([a-z]+(?:_[a-z]+)+)\b")


def parts(api: ApiClient, message: str) -> Iterator[str | Ref | Code]:
    before = ""
    for index, text in enumerate(_ID.split(message)):
        if index % 2:
            yield _named(api, text, before.lower()) or Code(text[:8])
        else:
            before += text
            yield _STATUS.sub(lambda found: found[1] + found[2].replace("_", " "), text)


def _named(api: ApiClient, record_id: str, before: str) -> Ref | None:
    """Look an id up as each kind that the message has spoken of, the nearest first."""
    places = {slug: before.rfind(kind.noun.split()[-1].lower()) for slug, kind in KINDS.items()}
    spoken = sorted((slug for slug in places if places[slug] >= 0), key=lambda x: -places[x])
    usual = ("shares", "volumes", "servers", "projects")
    slugs = dict.fromkeys((*spoken, *usual))
    return next((Ref(x, record_id) for x in slugs if KINDS[x].find(api, record_id)), None)
