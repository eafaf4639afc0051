"""Requests as gophercloud sends them, for clients whose calls are replayed from their source."""

from skerry.cli.client import until

_SERVICES = {
    "compute": ("/compute/v2.1", "compute", "X-OpenStack-Nova-API-Version"),
    "volume": ("/volume/v3", "volumev3", "X-OpenStack-Volume-API-Version"),
    "share": ("/share/v2", "sharev2", "X-OpenStack-Manila-API-Version"),
    "network": ("/network/v2.0", None, None),
    "image": ("/image/v2", None, None),
}


class Service:
    def __init__(self, user, name, version=None):
        self._user, self._name = user, name
        self._base, kind, own_header = _SERVICES[name]
        self._version = version
        self._headers = {"OpenStack-API-Version": f"{kind} {version}", own_header: version}

    def at(self, version):
        return Service(self._user, self._name, version)

    def send(self, method, path, body=None, **query):
        headers = self._headers if self._version else {}
        return self._user.http.request(
            method, self._base + path, json=body, params=query or None, headers=headers
        )

    def __call__(self, method, path, body=None, **query):
        """Return the one thing that a successful reply holds."""
        reply = self.send(method, path, body, **query)
        assert reply.is_success, reply.text
        if self._version:
            assert reply.headers["OpenStack-API-Version"].split()[1] == self._version
        return next(iter(reply.json().values())) if reply.content else None

    def create(self, path, key, **fields):
        return self("POST", path, {key: fields})

    def ids(self, path, **query):
        return [each["id"] for each in self("GET", path, **query)]

    def wait(self, path, status):
        until(lambda: self("GET", path)["status"] == status, f"{path} to be {status}", 60)
        return self("GET", path)

    def remove(self, path):
        self("DELETE", path)
        until(lambda: self.send("GET", path).status_code == 404, f"{path} to go", 60)
