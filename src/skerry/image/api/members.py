from typing import Literal

from msgspec import Struct

from skerry.core.fields import Json, Name
from skerry.http.routes import MEMBER, READER, Routes
from skerry.http.times import to_second
from skerry.image import members
from skerry.image.api.images import ImageCall
from skerry.image.tables import Member

routes = Routes("/v2")

_ALL = "/images/{image_id}/members"


class NewMember(Struct):
    member: Name


class Answer(Struct):
    status: Literal["accepted", "pending", "rejected"]


@routes.get(_ALL, allow=READER)
def index(call: ImageCall, image_id: str) -> Json:
    found = members.index(call, image_id)
    return {"members": list(map(_view, found)), "schema": "/v2/schemas/members"}


@routes.post(_ALL, allow=MEMBER)
def add(call: ImageCall, image_id: str, body: NewMember) -> Json:
    return _view(members.add(call, image_id, body.member))


@routes.get(_ALL + "/{project_id}", allow=READER)
def show(call: ImageCall, image_id: str, project_id: str) -> Json:
    return _view(members.get(call, image_id, project_id))


@routes.put(_ALL + "/{project_id}", allow=MEMBER)
def answer(call: ImageCall, image_id: str, project_id: str, body: Answer) -> Json:
    return _view(members.answer(call, image_id, project_id, body.status))


@routes.delete(_ALL + "/{project_id}", allow=MEMBER, status=204)
def remove(call: ImageCall, image_id: str, project_id: str) -> None:
    members.remove(call, image_id, project_id)


def _view(member: Member) -> Json:
    return {
        "image_id": member.image_id,
        "member_id": member.project_id,
        "status": member.status,
        "created_at": to_second(member.created_at),
        "updated_at": to_second(member.updated_at),
        "schema": "/v2/schemas/member",
    }
