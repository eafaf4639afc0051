import base64

from skerry.cli.client import until
from tests.image.factories import make_image
from tests.network.factories import make_subnet
from tests.support.scenarios import id_in

SERVERS = "/compute/v2.1/servers"


def request_server(user, script=None, **fields):
    """Return the path of a server that has been accepted. `script` is its user data."""
    fields = {"name": "guest", "flavorRef": "84"} | fields
    if "networks" not in fields:
        fields["networks"] = [{"uuid": make_subnet(user)["network_id"]}]
    if not fields.keys() & {"imageRef", "block_device_mapping_v2"}:
        fields["imageRef"] = id_in(make_image(user))
    if script:
        fields["user_data"] = base64.b64encode(script.encode()).decode()
    return f"{SERVERS}/{user.post(SERVERS, server=fields)['id']}"


def make_server(user, script=None, **fields):
    user.wait(path := request_server(user, script, **fields), "ACTIVE")
    return path


def console(user, server):
    return user.act(server, "os-getConsoleOutput", {})


def await_console(user, server, mark, after=0):
    """Return what the guest has printed from position `after`, once that holds `mark`."""
    until(lambda: mark in console(user, server)[after:], f"the guest to print {mark}")
    return console(user, server)[after:]
