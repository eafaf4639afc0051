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

    def clear_faults(self):
        """Drop every fault, and let the calls that are being delayed go on."""
        self.request("DELETE", "/skerry/v1/faults")

    def register(self, name, role, project_id=None):
        """Make a user who has a role on a project, by default a new one. Return the credentials."""
        if project_id:
            project = self.get(f"/identity/v3/projects/{project_id}")
        else:
            project = self.post("/identity/v3/projects", project={"name": name})
        self.post("/identity/v3/users", user={"name": name, "password": name})
        self.grant(name, role, project["id"])
        return {"username": name, "password": name, "project_name": project["name"]}

    def grant(self, user_name, role, project_id):
        (user,) = self.get("/identity/v3/users", name=user_name)["users"]
        (held,) = self.get("/identity/v3/roles", name=role)["roles"]
        path = f"/identity/v3/projects/{project_id}/users/{user['id']}/roles/{held['id']}"
        self.request("PUT", path)
