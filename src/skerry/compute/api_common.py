import uuid

from skerry.compute.service import ComputeService
from skerry.core.table import Record
from skerry.http.call import Call

ComputeCall = Call[ComputeService]

SERVER = "/servers/{server_id}"


def number_of(record: Record) -> int:
    """Give an integer where Nova shows one for an id. JSON carries 53 bits exactly."""
    return uuid.UUID(record.id).int % 2**53
