"""The routes of every resource, as one API."""

from skerry.http.error_formats import ErrorFormat, glance_error
from skerry.http.routes import Api
from skerry.image.discovery import api as discovery
from skerry.image.images import api as images
from skerry.image.members import api as members

API = Api("/image", ErrorFormat(glance_error), [discovery.routes, images.routes, members.routes])
