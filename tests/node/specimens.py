"""Samples for Skerry's own routes, for the tests that call every route."""


def furnish(cloud, user, name):
    """Skerry's own routes are about the other services' resources."""
    return {
        "servers/server_id": user.get("/compute/v2.1/servers")[0]["id"],
        "resource_id": user.get("/share/v2/shares")[0]["id"],
        "call": "volume.create",
    }
