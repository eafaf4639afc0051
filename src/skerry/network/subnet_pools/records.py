"""Creating, changing and deleting subnet pools."""

from typing import Annotated

from msgspec import UNSET, Meta, Struct, UnsetType

from skerry.core.context import Context
from skerry.core.database import Transaction
from skerry.core.errors import Conflict, Invalid
from skerry.core.fields import Count, Text, given
from skerry.network import ownership, sharing, sync
from skerry.network.ip_addresses import merged, parse_cidr, without
from skerry.network.ownership import NameChanges, Tags
from skerry.network.service import NetworkService
from skerry.network.tables import ADDRESS_SCOPES, SUBNET_POOLS, SUBNETS, SubnetPool

MAX_PREFIXES = 256
Prefixes = Annotated[list[Text], Meta(min_length=1, max_length=MAX_PREFIXES)]
Length = Annotated[int, Meta(ge=0, le=128)]

_LENGTHS = {4: (8, 32), 6: (64, 128)}  # The default minimum, and the maximum.
_PLAIN = ("min_prefixlen", "default_prefixlen", "max_prefixlen", "default_quota", "is_default")


class PoolOptions(NameChanges, kw_only=True):
    min_prefixlen: Length | UnsetType = UNSET
    default_prefixlen: Length | UnsetType = UNSET
    max_prefixlen: Length | UnsetType = UNSET
    default_quota: Count | UnsetType | None = UNSET
    is_default: bool | UnsetType = UNSET
    address_scope_id: str | UnsetType | None = UNSET


class PoolChanges(PoolOptions, kw_only=True):
    prefixes: Prefixes | UnsetType = UNSET


class NewPool(PoolOptions, kw_only=True):
    prefixes: Prefixes
    shared: bool = False
    tags: Tags = []
    project_id: Text | None = None
    tenant_id: Text | None = None


class PrefixList(Struct, forbid_unknown_fields=True):
    prefixes: Prefixes


def create_pool(ctx: Context[NetworkService], new: NewPool) -> SubnetPool:
    version = parse_cidr(new.prefixes[0], "prefixes").version
    shortest, longest = _LENGTHS[version]
    shortest = given(new).get("min_prefixlen", shortest)
    pool = SubnetPool(
        project_id=ctx.caller.owner_for(new.project_id or new.tenant_id),
        tags=new.tags,
        ip_version=version,
        prefixes=[],
        min_prefixlen=shortest,
        default_prefixlen=shortest,
        max_prefixlen=longest,
    )
    pool = ownership.add(ctx.service, ctx.tx, SUBNET_POOLS, pool)
    sharing.set_shared(ctx, "subnetpool", pool, new.shared)
    return _change(ctx, pool, new, _parsed(pool, new.prefixes))


def update_pool(ctx: Context[NetworkService], pool_id: str, changes: PoolChanges) -> SubnetPool:
    pool = ownership.get_own(ctx, SUBNET_POOLS, pool_id)
    prefixes = _parsed(pool, changes.prefixes or pool.prefixes)
    if without(pool.prefixes, prefixes):
        raise Invalid("'prefixes' must hold the present ones. Remove those with remove_prefixes.")
    return _change(ctx, pool, changes, prefixes)


def add_prefixes(ctx: Context[NetworkService], pool_id: str, asked: PrefixList) -> SubnetPool:
    pool = ownership.get_own(ctx, SUBNET_POOLS, pool_id)
    return _change(ctx, pool, PoolOptions(), _parsed(pool, [*pool.prefixes, *asked.prefixes]))


def remove_prefixes(ctx: Context[NetworkService], pool_id: str, asked: PrefixList) -> SubnetPool:
    pool = ownership.get_own(ctx, SUBNET_POOLS, pool_id)
    left = without(pool.prefixes, _parsed(pool, asked.prefixes))
    allocated = [subnet.cidr for subnet in SUBNETS.all(ctx.tx, subnetpool_id=pool.id)]
    if needed := without(allocated, left):
        raise Conflict(f"A subnet uses {needed[0]} of subnet pool {pool.id}.")
    return _change(ctx, pool, PoolOptions(), left)


def delete_pool(ctx: Context[NetworkService], pool_id: str) -> None:
    pool = ownership.get_own(ctx, SUBNET_POOLS, pool_id)
    if SUBNETS.first(ctx.tx, subnetpool_id=pool.id):
        raise Invalid(f"Subnet pool {pool.id} is in use by a subnet.")
    ownership.drop(ctx.tx, SUBNET_POOLS, pool)


def _parsed(pool: SubnetPool, prefixes: list[str]) -> list[str]:
    return merged(str(parse_cidr(each, "prefixes", pool.ip_version)) for each in prefixes)


def _change(
    ctx: Context[NetworkService], pool: SubnetPool, options: PoolOptions, prefixes: list[str]
) -> SubnetPool:
    tx = ctx.tx
    fields = options.naming | {key: x for key, x in given(options).items() if key in _PLAIN}
    if len(prefixes) > MAX_PREFIXES:
        raise Invalid(f"A subnet pool may have at most {MAX_PREFIXES} prefixes.")
    if options.is_default not in (UNSET, pool.is_default):
        ctx.caller.require_admin("choose the default subnet pool")
        if options.is_default and SUBNET_POOLS.first(
            tx, is_default=True, ip_version=pool.ip_version
        ):
            raise Invalid(f"There is already a default subnet pool for IPv{pool.ip_version}.")
    if options.address_scope_id not in (UNSET, pool.address_scope_id):
        fields["address_scope_id"] = _scope(ctx, pool, options.address_scope_id or None)
        sync.after_commit(ctx)
    pool = ownership.change(tx, SUBNET_POOLS, pool, **fields, prefixes=prefixes)
    longest = _LENGTHS[pool.ip_version][1]
    if not pool.min_prefixlen <= pool.default_prefixlen <= pool.max_prefixlen <= longest:
        raise Invalid(f"Need min_prefixlen <= default_prefixlen <= max_prefixlen <= {longest}.")
    _require_alone_in_scope(tx, pool)
    return pool


def _scope(ctx: Context[NetworkService], pool: SubnetPool, scope_id: str | None) -> str | None:
    if scope_id is None:
        return None
    with ctx.as_owner(pool) as owner:
        scope = ownership.get(ctx.tx, owner.caller, ADDRESS_SCOPES, scope_id)
    if scope.ip_version != pool.ip_version:
        raise Invalid(
            f"Address scope {scope.id} is for IPv{scope.ip_version}, and the pool is not."
        )
    return scope.id


def _require_alone_in_scope(tx: Transaction, pool: SubnetPool) -> None:
    if pool.address_scope_id:
        others = SUBNET_POOLS.all(tx, address_scope_id=pool.address_scope_id)
        taken = [prefix for other in others if other.id != pool.id for prefix in other.prefixes]
        if without(pool.prefixes, taken) != pool.prefixes:
            raise Conflict(f"The prefixes overlap with another pool's in {pool.address_scope_id}.")
