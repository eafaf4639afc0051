"""An image's member as JSON."""

from skerry.core.fields import Json
from skerry.http.times import to_second
from skerry.image.tables import Member


def detail(member: Member) -> Json:
    return {
        "image_id": member.image_id,
        "member_id": member.project_id,
        "status": member.status,
        "created_at": to_second(member.created_at),
        "updated_at": to_second(member.updated_at),
        "schema": "/v2/schemas/member",
    }
