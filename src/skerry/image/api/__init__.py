from skerry.http.error_formats import ErrorFormat, glance_error
from skerry.http.routes import Api
from skerry.image.api import discovery, images, members

API = Api("/image", ErrorFormat(glance_error), [discovery.routes, images.routes, members.routes])
