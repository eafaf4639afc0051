from skerry.compute.lifecycle import LIFECYCLE
from skerry.compute.operations.steps import ServerJob, power_off
from skerry.core.operations import operation, step


@operation("server.clear_up.v1", LIFECYCLE, during="clearing_up", failed="error")
def clear_up(job: ServerJob) -> None:
    """Follow a guest that has powered itself off or, if the row has a fault, crashed."""
    power_off(job)
    record_end(job)


@step
def record_end(job: ServerJob) -> None:
    with job.write() as (tx, server):
        if server.fault:
            LIFECYCLE.fail(tx, server, "error", server.fault)
        else:
            undecided = server.state in ("rescued", "resized")  # Its owner has yet to end that.
            LIFECYCLE.settle(tx, server, server.state if undecided else "stopped")
