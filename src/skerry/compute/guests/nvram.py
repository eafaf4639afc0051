"""A server's NVRAM: the UEFI variables and TPM state that each guest passes on to the next."""

import base64
import zlib

from skerry.compute.service import ComputeService
from skerry.compute.tables import SHELVED_NVRAM, Guest, ShelvedNvram
from skerry.core.database import Transaction


def read(service: ComputeService, server_id: str, main: Guest | None) -> dict[str, bytes]:
    """Return the NVRAM of the main guest, which must be off, or what was saved at the offload."""
    if main:
        return service.hypervisor(main.host).files.nvram(main.id)
    with service.db.read() as tx:
        stored = SHELVED_NVRAM.find(tx, server_id)
    packed = stored.files if stored else {}
    return {name: zlib.decompress(base64.b64decode(text)) for name, text in packed.items()}


def save(tx: Transaction, server_id: str, files: dict[str, bytes]) -> None:
    """Store the NVRAM of a server that is being offloaded.

    It is kept out of the shelved image, because sharing that image would leak the TPM's keys.
    """
    delete(tx, server_id)
    packed = {name: base64.b64encode(zlib.compress(data)).decode() for name, data in files.items()}
    SHELVED_NVRAM.insert(tx, ShelvedNvram(id=server_id, files=packed))


def delete(tx: Transaction, server_id: str) -> None:
    SHELVED_NVRAM.delete_all(tx, id=server_id)
