"""A share's metadata, which also holds its scheduler hints."""

from typing import Annotated

from msgspec import Meta

from skerry.core.context import Context
from skerry.core.errors import Invalid
from skerry.core.fields import Name
from skerry.share.scheduler.hints import HINT_KEYS, require_may_change_hints
from skerry.share.service import ShareService
from skerry.share.tables import SHARES, Share

MAX_METADATA = 128

Metadata = Annotated[
    dict[Name, Annotated[str, Meta(min_length=1, max_length=1023)]], Meta(max_length=MAX_METADATA)
]


def set_metadata(ctx: Context[ShareService], share: Share, wanted: Metadata) -> Metadata:
    require_may_change_hints(ctx.caller, share.metadata, wanted)
    if len(wanted.keys() - HINT_KEYS) > MAX_METADATA:
        raise Invalid(f"A share can have at most {MAX_METADATA} items of metadata.")
    return SHARES.update(ctx.tx, share, metadata=wanted).metadata
