"""The product's own client, with what only tests ask of one."""

from skerry.cli.client import Client, message_of


class User(Client):
    def send(self, method, path, version=None, /, **body):
        """Return the reply, whatever its status. `version` is the service's microversion."""
        service = {"share": "shared-file-system"}.get(name := path.split("/")[1], name)
        headers = {"OpenStack-API-Version": f"{service} {version}"} if version else {}
        return self.http.request(method, path, json=body or None, headers=headers)

    def put(self, path, /, **body):
        return self.request("PUT", path, json=body).json()

    def act(self, path, action, body=None):
        return self.post(f"{path}/action", **{action: body})

    def refused(self, status, method, path, version=None, /, **body):
        """Assert that a request gets this error, and return the error's text."""
        reply = self.send(method, path, version, **body)
        assert reply.status_code == status, reply.text
        return message_of(reply)

    def messages(self, resource_id):
        """Return the texts of a resource's user messages, newest first."""
        found = self.get("/skerry/v1/messages", resource_id=resource_id, all_tenants=1)
        return [message["user_message"] for message in found]
