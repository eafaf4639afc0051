"""What a new peer needs before its first request: users, the catalog and a share type."""

from benchmarks.client import SHARE, VOLUME, Session
from benchmarks.peer.configuration import REGION, url


def seed(admin: Session, password: str) -> None:
    def create(kind: str, **fields: object) -> str:
        reply = admin.request("POST", url("keystone", f"/v3/{kind}s"), {kind: fields})
        return reply.json()[kind]["id"]

    for name, roles in (("demo", ["member"]), ("service", ["admin", "service"])):
        project = create("project", name=name, domain_id="default")
        user = create("user", name=name, password=password, domain_id="default")
        for role in roles:
            (found,) = admin.request("GET", url("keystone", f"/v3/roles?name={role}")).json()[
                "roles"
            ]
            path = f"/v3/projects/{project}/users/{user}/roles/{found['id']}"
            admin.request("PUT", url("keystone", path))

    for name, kind, prefix in (("cinder", VOLUME, "/v3"), ("manila", SHARE, "/v2")):
        service = create("service", name=name, type=kind.service_type)
        where = url(name, prefix)
        create("endpoint", service_id=service, interface="public", region_id=REGION, url=where)

    # Cinder's migrations make its default type.
    specs = {"driver_handles_share_servers": "False", "snapshot_support": "True"}
    body = {"share_type": {"name": "default", "extra_specs": specs}}
    admin.request("POST", url("manila", "/v2/types"), body, SHARE.headers)
