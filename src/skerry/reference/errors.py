"""The page of errors, with the status that each service gives them."""

from collections.abc import Mapping

from skerry.core import errors
from skerry.http.routes import Api
from skerry.reference import markdown

_OPENING = (
    "Each service has OpenStack's form of body, whose `message` names the cause. Where OpenStack "
    "gives one call an unusual status, so does Skerry."
)


def page(apis: Mapping[str, Api]) -> str:
    kinds = [k for k in errors.SkerryError.__subclasses__() if k.__module__ == errors.__name__]
    rows = (
        [str(kind.__doc__), *(str(api.error_format.render(kind())[0]) for api in apis.values())]
        for kind in kinds
    )
    return markdown.page("Errors", _OPENING, markdown.table(["When", *apis], rows))
