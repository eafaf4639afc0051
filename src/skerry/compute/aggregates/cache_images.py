"""Bringing images to the nodes of an aggregate's hosts, ahead of the servers that will use them."""

from functools import partial
from itertools import product
from typing import Annotated

from msgspec import Meta

from skerry.compute.aggregates.records import get_aggregate
from skerry.compute.api_common import Body
from skerry.compute.service import ComputeContext
from skerry.core.errors import Invalid
from skerry.image.images.lookup import get_source_image
from skerry.image.images.store import fetch_image


class WantedImage(Body):
    id: str


WantedImages = Annotated[list[WantedImage], Meta(min_length=1, max_length=100)]


def cache_images(ctx: ComputeContext, aggregate_id: str, wanted: WantedImages) -> None:
    """The reply waits until every node has every image."""
    service, aggregate = ctx.service, get_aggregate(ctx.tx, aggregate_id)
    image_ids = {get_source_image(ctx.tx, ctx.caller, each.id, 0).id for each in wanted}
    if len(image_ids) < len(wanted):
        raise Invalid("'cache' names an image twice.")
    nodes = {service.hosts[name].node for name in aggregate.hosts if name in service.hosts}
    for node, image_id in product(nodes, image_ids):
        ctx.tx.follow_ups.append(partial(fetch_image, service.images, node, image_id))
