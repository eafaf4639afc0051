"""Answering a guest's requests to the metadata service, from the server's rows as they are now."""

from collections.abc import Iterable, Sequence

from skerry.compute.metadata import ec2, openstack
from skerry.compute.metadata.devices import tagged_devices
from skerry.compute.tables import SERVERS, Server
from skerry.core.database import Database, Transaction
from skerry.network.metadata_server import Request, Response
from skerry.network.ports import bindings

_MAX_PASSWORD_BYTES = 1020  # As in Nova. It holds a password encrypted for a 4096-bit key.
_NOT_FOUND = Response.error(404, "The metadata service has no such document for this server.")


def respond(db: Database, server_id: str, request: Request) -> Response:
    path = [name for name in request.path.split("/") if name]
    match request.method, path:
        case "GET" | "HEAD", _:
            with db.read() as tx:
                server = SERVERS.find(tx, server_id)
                return _read(tx, server, path) if server else _NOT_FOUND
        case "POST", ["openstack", version, "password"] if _has_password(version):
            return _store_password(db, server_id, request.body)
        case _:
            return Response.error(405, "Metadata is read with GET. Only a password can be posted.")


def _read(tx: Transaction, server: Server, path: Sequence[str]) -> Response:
    match path:
        case ["openstack"]:
            return _listing(openstack.VERSIONS)
        case ["openstack", version, *rest] if version in openstack.VERSIONS:
            return _read_openstack(tx, server, version, "/".join(rest))
        case [] | ["ec2"]:
            return _listing(ec2.VERSIONS)
        case ["ec2", version, *rest] | [version, *rest] if version in ec2.VERSIONS:
            found = ec2.read(tx, server, version, rest)
            return _NOT_FOUND if found is None else _document("/".join(rest), found)
        case _:
            return _NOT_FOUND


def _read_openstack(tx: Transaction, server: Server, version: str, name: str) -> Response:
    plugs, devices = bindings.plugs(tx, server.id), list(tagged_devices(tx, server.id, server))
    documents = openstack.documents(version, server, server.zone, plugs, devices)
    if _has_password(version):
        documents["password"] = (server.encrypted_password or "").encode()
    if not name:
        return _listing(documents)
    return _document(name, documents[name]) if name in documents else _NOT_FOUND


def _listing(names: Iterable[str]) -> Response:
    return Response("\n".join(names).encode())


def _document(name: str, content: bytes) -> Response:
    if name in ("user_data", "user-data"):
        return Response(content, "application/octet-stream")
    return Response(content, "application/json") if name.endswith(".json") else Response(content)


def _has_password(version: str) -> bool:
    return version in openstack.VERSIONS and openstack.has(version, "password")


def _store_password(db: Database, server_id: str, body: bytes) -> Response:
    """Store the password that cloudbase-init has set, which it encrypts for the server's key."""
    text = body.decode("ascii", errors="replace")
    if not (0 < len(body) <= _MAX_PASSWORD_BYTES and body.isascii() and "\0" not in text):
        return Response.error(400, f"A password is 1 to {_MAX_PASSWORD_BYTES} ASCII characters.")
    with db.read() as tx:  # A guest that keeps posting must not keep taking the write lock.
        refusal = _refusal(SERVERS.find(tx, server_id))
    if refusal is None:
        with db.write() as tx:
            if (refusal := _refusal(SERVERS.find(tx, server_id))) is None:
                SERVERS.update(tx, SERVERS.get(tx, server_id), encrypted_password=text)
    return refusal or Response()


def _refusal(server: Server | None) -> Response | None:
    if server is None:
        return _NOT_FOUND
    if server.encrypted_password:
        return Response.error(409, "The server has a password. Its owner can clear it.")
    return None
