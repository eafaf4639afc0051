"""The routes of every resource, as one API."""

from skerry.http.error_formats import ErrorFormat, glance_error
from skerry.http.routes import Api
from skerry.image.discovery import api as discovery
from skerry.image.images import api as images
from skerry.image.members import api as members
from skerry.image.metadefs import api as metadefs
from skerry.image.quotas import api as quotas

_MODULES = (discovery, images, members, metadefs, quotas)

API = Api("/image", ErrorFormat(glance_error), [each.routes for each in _MODULES])
