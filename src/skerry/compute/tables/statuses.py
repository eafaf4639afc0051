"""A server's statuses, and the legal changes between them.

A server that no operation owns has a state as its status, which is Nova's `vm_state`. During an
operation its status is a task, which is Nova's `task_state`.
"""

_IMAGE_TASKS = ["image_snapshot", "image_backup"]

# The tasks that a server in each state may start.
TASKS_BY_STATE = {
    "active": [
        "powering-off",
        "rebooting",
        "rebooting_hard",
        "pausing",
        "suspending",
        "rebuilding",
        "rescuing",
        "resize_migrating",
        "migrating",
        "evacuating",
        "shelving",
        "clearing_up",
        *_IMAGE_TASKS,
    ],
    "stopped": [
        "powering-on",
        "rebooting_hard",
        "rebuilding",
        "rescuing",
        "resize_migrating",
        "evacuating",
        "shelving",
        *_IMAGE_TASKS,
    ],
    "paused": [
        "unpausing",
        "rebooting_hard",
        "migrating",
        "shelving",
        "clearing_up",
        *_IMAGE_TASKS,
    ],
    "suspended": ["resuming", "rebooting_hard", "shelving", *_IMAGE_TASKS],
    "rescued": ["unrescuing", "clearing_up"],
    "resized": ["resize_confirming", "resize_reverting", "clearing_up"],
    "shelved": ["unshelving", "shelving_offloading"],
    "shelved_offloaded": ["unshelving"],
    "error": [
        "powering-off",
        "rebooting_hard",
        "rebuilding",
        "rescuing",
        "resize_reverting",
        "evacuating",
    ],
}

# The tasks that may take a server over from a task that is under way. A delete always may.
_INTERRUPTED_BY = {
    "powering-off": ["powering-off"],
    "clearing_up": ["powering-off"],
    "migrating": ["migrating"],  # Its destination takes it over from its source.
    "rebooting": ["powering-off", "rebooting_hard"],
}

_TASKS = {"building", *(task for tasks in TASKS_BY_STATE.values() for task in tasks)}

_STATES = list(TASKS_BY_STATE)  # A task that is undone may end in any of them.


TRANSITIONS = {
    **{state: [*tasks, "deleting"] for state, tasks in TASKS_BY_STATE.items()},
    **{task: [*_STATES, *_INTERRUPTED_BY.get(task, []), "deleting"] for task in _TASKS},
    "deleting": ["error"],
}
