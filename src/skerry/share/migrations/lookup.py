"""Finding the target of a share's migration."""

from skerry.core.context import Context
from skerry.core.errors import Invalid
from skerry.share.service import ShareService
from skerry.share.tables import REPLICAS, Replica, Share

# A secondary replica can have the status `migrating_to` too, if an administrator has reset it.
IS_TARGET = REPLICAS.c.migration.is_not(None) & (REPLICAS.c.status == "migrating_to")


def get_target(ctx: Context[ShareService], share: Share) -> Replica:
    if (target := REPLICAS.first(ctx.tx, IS_TARGET, share_id=share.id)) is None:
        raise Invalid(f"Share {share.id} is not being migrated.")
    return target
