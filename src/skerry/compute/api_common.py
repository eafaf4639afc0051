"""What the routes and views of several resources share."""

import uuid

from skerry.compute.service import ComputeService
from skerry.core.table import Record
from skerry.http.call import Call

ComputeCall = Call[ComputeService]

SERVER = "/servers/{server_id}"


def number_of(record: Record) -> int:
    """Derive an integer id, for where Nova shows one. It fits the 53 bits that JSON keeps."""
    return uuid.UUID(record.id).int % 2**53
