"""Templates, and what they may call. All text is escaped, and nothing is marked safe."""

import operator
from functools import partial

import jinja2

from skerry.core.fields import Json
from skerry.dashboard import cells, choices, messages, offers, views, wording
from skerry.dashboard.api_client import ApiClient, Item
from skerry.dashboard.pages import KINDS, NAVIGATION, history
from skerry.dashboard.views import Page

_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("skerry.dashboard"),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
_TEMPLATES.filters |= {"span": cells.span, "figure": cells.figure}
_TEMPLATES.filters["class_name"] = lambda value: type(value).__name__
_TEMPLATES.tests["containing"] = operator.contains
_TEMPLATES.globals |= {"cells": cells, "offers": offers.of_actions, "above": views.above}
_TEMPLATES.globals |= {"search_key": choices.search_key, "wording": wording}
_TEMPLATES.globals |= {"KINDS": KINDS, "NAVIGATION": NAVIGATION}


def render(api: ApiClient, page: Page, around: Json) -> str:
    helpers = {"api": api, "nothing": Item(api, {}), "resolve": partial(views.resolve, api)}
    helpers["message_parts"] = partial(messages.parts, api)
    helpers["failures"] = partial(history.failures, api)
    helpers["last_message"] = partial(_last_message, api)
    return _TEMPLATES.get_template(page.template).render(around | helpers | page.context)


def _last_message(api: ApiClient, resource_id: str) -> str | None:
    found = api.all("/skerry/v1/messages", resource_id=resource_id, all_tenants=1, limit=1)
    return found[0]["user_message"] if found else None
