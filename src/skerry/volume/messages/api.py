"""The routes of user messages, which are the same as Manila's."""

from skerry.storage.api.messages import routes_for
from skerry.volume import microversions as mv
from skerry.volume.messages import views

routes = routes_for("volume", "/v3", mv.MESSAGES, views.detail)
