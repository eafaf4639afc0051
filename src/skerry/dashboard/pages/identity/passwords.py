"""Choosing a password, which is typed twice since it cannot be read."""

from skerry.core.fields import Json
from skerry.dashboard.api_client import ApiError, Item
from skerry.dashboard.forms import Field


def new_fields(label: str) -> list[Field]:
    return [
        Field("password", label, "password", required=True),
        Field(
            "again", f"{label} again", "password", required=True, error_phrases=["are not the same"]
        ),
    ]


def confirmed(_item: Item, values: Json) -> Json:
    if values.pop("again") != values["password"]:
        raise ApiError(400, "The two passwords are not the same.")
    return values
