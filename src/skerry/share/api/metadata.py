from skerry.http import metadata_routes
from skerry.http.routes import Routes
from skerry.share import hints, shares
from skerry.share.api.shares import SHARE

routes = Routes("/v2")

metadata_routes.add_routes(
    routes,
    SHARE,
    shares.Metadata,
    lambda call, share_id: shares.get(call, share_id).metadata,
    lambda call, share_id, to: shares.set_metadata(call, shares.get_own(call, share_id), to),
    kept=hints.stored,
)
