from skerry.compute.operations.clear_up import clear_up
from skerry.compute.operations.create import create
from skerry.compute.operations.delete import delete
from skerry.compute.operations.start import start
from skerry.compute.operations.stop import stop

__all__ = ["clear_up", "create", "delete", "start", "stop"]
