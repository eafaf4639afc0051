"""Finding a share instance."""

from skerry.core.context import Context
from skerry.core.errors import NotFound
from skerry.share.service import ShareService
from skerry.share.tables import ShareInstance, find_instance


def get_instance(ctx: Context[ShareService], instance_id: str) -> ShareInstance:
    if (instance := find_instance(ctx.tx, instance_id)) is None:
        raise NotFound(f"Share instance {instance_id} could not be found.")
    return instance
