"""The routes of an image's members."""

from skerry.core.fields import Json
from skerry.http.policy import MEMBER, READER
from skerry.http.routes import Routes
from skerry.image.api_common import ImageCall
from skerry.image.members import views
from skerry.image.members.records import (
    MemberStatus,
    NewMember,
    create_member,
    delete_member,
    get_member,
    list_members,
    update_member,
)

routes = Routes("/v2")

_MEMBERS_PATH = "/images/{image_id}/members"
_MEMBER_PATH = "/images/{image_id}/members/{project_id}"


@routes.get(_MEMBERS_PATH, allow=READER)
def index(call: ImageCall, image_id: str) -> Json:
    members = [views.detail(each) for each in list_members(call, image_id)]
    return {"members": members, "schema": "/v2/schemas/members"}


@routes.post(_MEMBERS_PATH, allow=MEMBER)
def create(call: ImageCall, image_id: str, body: NewMember) -> Json:
    return views.detail(create_member(call, image_id, body.member))


@routes.get(_MEMBER_PATH, allow=READER)
def show(call: ImageCall, image_id: str, project_id: str) -> Json:
    return views.detail(get_member(call, image_id, project_id))


@routes.put(_MEMBER_PATH, allow=MEMBER)
def update(call: ImageCall, image_id: str, project_id: str, body: MemberStatus) -> Json:
    return views.detail(update_member(call, image_id, project_id, body.status))


@routes.delete(_MEMBER_PATH, allow=MEMBER, status=204)
def delete(call: ImageCall, image_id: str, project_id: str) -> None:
    delete_member(call, image_id, project_id)
