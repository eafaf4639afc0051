"""Key pairs as JSON."""

from skerry.compute import microversions as mv
from skerry.compute.api_common import ComputeCall, number_of
from skerry.compute.tables import KeyPair
from skerry.core.fields import Json
from skerry.http.times import to_microsecond


def key_pair_view(call: ComputeCall, pair: KeyPair) -> Json:
    return {
        "name": pair.name,
        "public_key": pair.public_key,
        "fingerprint": pair.fingerprint,
        **call.versioned(since=mv.KEY_PAIR_TYPES, type=pair.type),
    }


def new_key_pair_view(call: ComputeCall, pair: KeyPair, private_key: str | None) -> Json:
    """Render the reply to a create, which is the only place that shows a generated private key."""
    return {
        **key_pair_view(call, pair),
        "user_id": pair.user_id,
        **({"private_key": private_key} if private_key else {}),
    }


def key_pair_detail_view(call: ComputeCall, pair: KeyPair) -> Json:
    return {
        **key_pair_view(call, pair),
        "id": number_of(pair),
        "user_id": pair.user_id,
        "created_at": to_microsecond(pair.created_at),
        "updated_at": None,
        "deleted": False,
        "deleted_at": None,
    }
