"""The back ends that each profile starts with. The configuration is laid over them."""

from skerry.core.fields import Json

_AZ2 = {"storage_availability_zone": "az2"}
_TWO_POOLS = {"pools": ["pool1", "pool2"]}
_WITH_SERVERS = {"driver_handles_share_servers": True}

PROFILES: dict[str, Json] = {
    "single": {
        "compute": {"hosts": {"host1": {}}},
        "volume": {"backends": {"alpha": {}}},
        "share": {"backends": {"alpha": _WITH_SERVERS, "gamma": {}}},
    },
    "lab": {
        "compute": {"hosts": {"host1": {}, "host2": {"availability_zone": "az2"}}},
        "volume": {
            "backends": {
                "alpha": {"replication_target": "beta#pool1"},
                "beta": _AZ2 | {"target_protocol": "nbd"},
            }
        },
        "share": {
            "backends": {
                "alpha": _WITH_SERVERS | _TWO_POOLS,
                "beta": _WITH_SERVERS | _AZ2,
                "gamma": _TWO_POOLS,
                "delta": _AZ2,
            }
        },
    },
}
