from skerry.core.errors import WrongStatus
from skerry.http.dialects import Dialect, nova_error
from skerry.http.routes import Api
from skerry.volume.api import backends, discovery, types, volumes

API = Api(
    "/volume",
    Dialect(nova_error, {WrongStatus: 400}),
    [backends.routes, discovery.routes, types.routes, volumes.routes],
    versions=discovery.VERSIONS,
    project_after="/v3",
)
