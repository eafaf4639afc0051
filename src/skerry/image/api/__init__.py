from skerry.http.dialects import Dialect, glance_error
from skerry.http.routes import Api
from skerry.image.api import discovery, images, members

API = Api("/image", Dialect(glance_error), [discovery.routes, images.routes, members.routes])
