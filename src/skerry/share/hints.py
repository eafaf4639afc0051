"""Scheduler hints: beside which shares a new one must be, and apart from which.

They are kept in the metadata of the shares at both ends. All pools of a back end are one host.
"""

import uuid
from collections.abc import Mapping

import sqlalchemy as sa
from msgspec import Struct, structs

from skerry.core.context import Caller, Context
from skerry.core.database import Transaction
from skerry.core.errors import Invalid
from skerry.core.fields import Text
from skerry.share.placing import Wishes
from skerry.share.service import ShareService
from skerry.share.tables import SHARES, Share
from skerry.storage.pools import backend_name

SAME, DIFFERENT = "__affinity_same_host", "__affinity_different_host"
KEYS = frozenset({SAME, DIFFERENT})
MAX_IDS = 256

Ids = list[str] | str | None


class OnlyHost(Struct, kw_only=True, forbid_unknown_fields=True):
    only_host: Text | None = None


class Hints(OnlyHost, kw_only=True):
    same_host: Ids = None
    different_host: Ids = None


def apply(ctx: Context[ShareService], share: Share, hints: Hints, wishes: Wishes) -> Share:
    """Add the hints to a new share's wishes and to its partners, and return it with them."""
    pin(ctx, hints, wishes)
    named = {SAME: _parse(hints.same_host, "same_host")}
    named[DIFFERENT] = _parse(hints.different_host, "different_host")
    if not (ids := {*named[SAME], *named[DIFFERENT]}):
        return share
    visible = ctx.caller.scope(SHARES, all_projects=True)
    partners = {each.id: each for each in SHARES.all(ctx.tx, SHARES.c.id.in_(ids), visible)}
    if unknown := sorted(ids - partners.keys()):
        raise SHARES.not_found(unknown[0])
    metadata = dict(share.metadata)
    for key, listed in named.items():
        for partner in map(partners.__getitem__, listed):
            _wish(wishes, key, partner)
            metadata = _with(metadata, key, [*_ids(metadata, key), partner.id])
            theirs = _with(partner.metadata, key, [*_ids(partner.metadata, key), share.id])
            partners[partner.id] = SHARES.update(ctx.tx, partner, metadata=theirs)
    return structs.replace(share, metadata=metadata)


def pin(ctx: Context[ShareService], hints: OnlyHost, wishes: Wishes) -> None:
    if host := hints.only_host:
        ctx.caller.require_admin("use the hint only_host")
        name_of = ctx.service.pools.host
        wishes.require(
            lambda pool: host in (name_of(pool), name_of(backend_name(pool))),
            "is not the host that only_host names",
        )


def of_moving(tx: Transaction, share: Share) -> Wishes:
    """Return what a share's own hints ask, and those of the shares that name it."""
    own = [each for key in KEYS for each in _ids(share.metadata, key)]
    naming = sa.cast(SHARES.c.metadata, sa.Text).contains(share.id)
    wishes = Wishes()
    for other in SHARES.all(tx, SHARES.c.id.in_(own) | naming, SHARES.c.pool.is_not(None)):
        for key in sorted(KEYS):
            if other.id in _ids(share.metadata, key) or share.id in _ids(other.metadata, key):
                _wish(wishes, key, other)
    return wishes


def withdraw(tx: Transaction, share: Share) -> None:
    """Take a share out of its partners' hints."""
    named = [each for key in KEYS for each in _ids(share.metadata, key)]
    for partner in SHARES.all(tx, SHARES.c.id.in_(named)) if named else ():
        metadata = partner.metadata
        for key in KEYS:
            metadata = _with(metadata, key, [i for i in _ids(metadata, key) if i != share.id])
        SHARES.update(tx, partner, metadata=metadata)


def stored(metadata: Mapping[str, str]) -> dict[str, str]:
    return {key: value for key, value in metadata.items() if key in KEYS}


def require_may_change(caller: Caller, old: Mapping[str, str], new: Mapping[str, str]) -> None:
    if stored(old) != stored(new):
        caller.require_admin("change the scheduler hints in a share's metadata")


def _wish(wishes: Wishes, key: str, partner: Share) -> None:
    host = backend_name(partner.pool or "")
    hint = key.removeprefix("__affinity_")
    wishes.require(
        lambda pool: (backend_name(pool) == host) == (key == SAME),
        f"breaks the hint {hint} with share {partner.id}",
    )
    if key == SAME:
        wishes.prefer = wishes.prefer or partner.pool


def _parse(given: Ids, hint: str) -> list[str]:
    texts = given.split(",") if isinstance(given, str) and given else given or []
    if len(texts) > MAX_IDS:
        raise Invalid(f"The hint '{hint}' can name at most {MAX_IDS} shares.")
    try:
        return list(dict.fromkeys(str(uuid.UUID(text.strip())) for text in texts))
    except ValueError:
        raise Invalid(
            f"The hint '{hint}' must be share ids, in a list or between commas."
        ) from None


def _ids(metadata: Mapping[str, str], key: str) -> list[str]:
    return [each.strip() for each in metadata.get(key, "").split(",") if each.strip()]


def _with(metadata: Mapping[str, str], key: str, ids: list[str]) -> dict[str, str]:
    rest = {name: value for name, value in metadata.items() if name != key}
    return rest | ({key: ",".join(ids)} if ids else {})
