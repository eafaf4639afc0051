from skerry.compute.lifecycle import LIFECYCLE
from skerry.compute.operations.endings import finish, put_back
from skerry.compute.operations.steps import ServerJob, shut_down, switch
from skerry.compute.tables import MIGRATIONS, PREVIOUS
from skerry.core.operations import operation, step


@operation(
    "server.revert_resize.v1", LIFECYCLE, during="resize_reverting", failed="error", undo=put_back
)
def revert_resize(job: ServerJob) -> None:
    shut_down(job)
    switch(job, PREVIOUS)
    finish(job, state_before_resize(job))


@step
def state_before_resize(job: ServerJob) -> str:
    with job.read() as (tx, _):
        return "active" if MIGRATIONS.all(tx, server_id=job.id)[-1].was_running else "stopped"
