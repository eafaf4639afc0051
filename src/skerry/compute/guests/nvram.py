"""A server's UEFI variables and TPM state, which each of its guests hands on to the next."""

import base64
import zlib

from skerry.compute.service import ComputeService
from skerry.compute.tables import SHELVED_NVRAM, Guest, ShelvedNvram
from skerry.core.database import Transaction


def read(service: ComputeService, server_id: str, main: Guest | None) -> dict[str, bytes]:
    """Return those of the main guest, which must be off, or those kept when it was offloaded."""
    if main:
        return service.hypervisor(main.host).files.nvram(main.id)
    with service.db.read() as tx:
        kept = SHELVED_NVRAM.find(tx, server_id)
    packed = kept.files if kept else {}
    return {name: zlib.decompress(base64.b64decode(text)) for name, text in packed.items()}


def keep(tx: Transaction, server_id: str, files: dict[str, bytes]) -> None:
    """They are stored apart from the shelved image, which could be shared with the TPM's keys."""
    forget(tx, server_id)
    packed = {name: base64.b64encode(zlib.compress(data)).decode() for name, data in files.items()}
    SHELVED_NVRAM.insert(tx, ShelvedNvram(id=server_id, files=packed))


def forget(tx: Transaction, server_id: str) -> None:
    SHELVED_NVRAM.delete_all(tx, id=server_id)
