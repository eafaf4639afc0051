"""Scheduler hints: `same_host`, `different_host` and `only_host`.

The first two name other shares, the new share's partners. As in Manila, they are stored in the
metadata of the shares at both ends, so that they still hold when either is migrated. All pools of a
back end count as one host.
"""

import uuid
from collections.abc import Container, Mapping
from typing import Annotated

import sqlalchemy as sa
from msgspec import Struct, structs

from skerry.core.context import Context
from skerry.core.database import Transaction
from skerry.core.errors import Invalid
from skerry.core.fields import Text
from skerry.http.microversions import versioned
from skerry.placement.hints import Affinity
from skerry.share import microversions as mv
from skerry.share.scheduler.constraints import PoolConstraints
from skerry.share.service import ShareService
from skerry.share.tables import SHARES, Share
from skerry.storage.pools import backend_name

_SAME, _DIFFERENT = "__affinity_same_host", "__affinity_different_host"
HINT_KEYS = frozenset({_SAME, _DIFFERENT})
MAX_IDS = 256

Ids = list[str] | str | None  # A string has the ids between commas.


class HostHint(Struct, kw_only=True, forbid_unknown_fields=True):
    only_host: Annotated[Text | None, versioned(since=mv.ONLY_HOST_HINT, ignored=True)] = None


class ShareHints(HostHint, kw_only=True):
    same_host: Ids = None
    different_host: Ids = None


def apply_share_hints(
    ctx: Context[ShareService], share: Share, hints: ShareHints, constraints: PoolConstraints
) -> Share:
    """Add a new share's hints to its constraints, and store them in its partners' metadata.

    Return the share with the hints in its own metadata.
    """
    apply_host_hint(ctx, hints, constraints)
    named = {_SAME: _parse_ids(hints.same_host, "same_host")}
    named[_DIFFERENT] = _parse_ids(hints.different_host, "different_host")
    if not (ids := {*named[_SAME], *named[_DIFFERENT]}):
        return share
    visible = ctx.caller.scope(SHARES, all_projects=True)
    partners = {each.id: each for each in SHARES.all(ctx.tx, SHARES.c.id.in_(ids), visible)}
    if unknown := sorted(ids - partners.keys()):
        raise SHARES.not_found(unknown[0])
    metadata = dict(share.metadata)
    for key, listed in named.items():
        for partner in map(partners.__getitem__, listed):
            _constrain(constraints, key, partner)
            metadata = _with_id_added(metadata, key, partner.id)
            theirs = _with_id_added(partner.metadata, key, share.id)
            partners[partner.id] = SHARES.update(ctx.tx, partner, metadata=theirs)
    return structs.replace(share, metadata=metadata)


def apply_host_hint(
    ctx: Context[ShareService], hints: HostHint, constraints: PoolConstraints
) -> None:
    if host := hints.only_host:
        ctx.caller.require_admin("use the hint only_host")
        constraints.admits_disabled = True
        name_of = ctx.service.pools.host
        constraints.require(
            lambda pool: host in (name_of(pool), name_of(backend_name(pool))),
            "is not the host that only_host names",
        )


def migration_constraints(
    tx: Transaction, share: Share, moving_along: Container[str] = ()
) -> PoolConstraints:
    """Return where a share may move, given its own hints and those of the shares that name it."""
    own = [each for key in HINT_KEYS for each in _stored_ids(share.metadata, key)]
    naming = sa.cast(SHARES.c.metadata, sa.Text).contains(share.id)
    constraints = PoolConstraints()
    for other in SHARES.all(tx, SHARES.c.id.in_(own) | naming, SHARES.c.pool.is_not(None)):
        for key in () if other.id in moving_along else sorted(HINT_KEYS):
            if _names(share, key, other) or _names(other, key, share):
                _constrain(constraints, key, other)
    return constraints


def remove_from_hints(tx: Transaction, share: Share) -> None:
    """Take a share that is being removed out of its partners' hints."""
    named = [each for key in HINT_KEYS for each in _stored_ids(share.metadata, key)]
    for partner in SHARES.all(tx, SHARES.c.id.in_(named)) if named else ():
        metadata = partner.metadata
        for key in HINT_KEYS:
            kept = [each for each in _stored_ids(metadata, key) if each != share.id]
            metadata = _with_ids(metadata, key, kept)
        SHARES.update(tx, partner, metadata=metadata)


def _constrain(constraints: PoolConstraints, key: str, partner: Share) -> None:
    hint = key.removeprefix("__affinity_")
    rule = Affinity(
        [partner.pool or ""], key == _SAME, f"breaks the hint {hint} with share {partner.id}"
    )
    constraints.require(rule.allows, rule.reason)
    if key == _SAME:
        constraints.prefer = constraints.prefer or partner.pool


def _parse_ids(given: Ids, hint: str) -> list[str]:
    texts = given.split(",") if isinstance(given, str) and given else given or []
    if len(texts) > MAX_IDS:
        raise Invalid(f"The hint '{hint}' can name at most {MAX_IDS} shares.")
    try:
        return list(dict.fromkeys(str(uuid.UUID(text.strip())) for text in texts))
    except ValueError:
        raise Invalid(
            f"The hint '{hint}' must be share ids, in a list or between commas."
        ) from None


def _stored_ids(metadata: Mapping[str, str], key: str) -> list[str]:
    return [each.strip() for each in metadata.get(key, "").split(",") if each.strip()]


def _names(share: Share, key: str, other: Share) -> bool:
    return other.id in _stored_ids(share.metadata, key)


def _with_id_added(metadata: Mapping[str, str], key: str, share_id: str) -> dict[str, str]:
    return _with_ids(metadata, key, [*_stored_ids(metadata, key), share_id])


def _with_ids(metadata: Mapping[str, str], key: str, ids: list[str]) -> dict[str, str]:
    rest = {name: value for name, value in metadata.items() if name != key}
    return rest | ({key: ",".join(ids)} if ids else {})
