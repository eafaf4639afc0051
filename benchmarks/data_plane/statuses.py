from benchmarks import timing
from benchmarks.client import Failed
from skerry.cli.client import Client


def await_status(user: Client, path: str, wanted: str) -> None:
    """Look more closely than `Client.wait` does, because the wait is timed."""

    def has_it() -> bool:
        view = user.get(path)
        if "error" in (status := view.get("status") or view["state"]).lower():
            raise Failed(f"{path} is {status}, and not {wanted}.")
        return status == wanted

    timing.until(has_it, f"{path} to be {wanted}")
