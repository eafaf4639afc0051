"""Plain words for operations and steps, whose stored names can never change."""

_OPERATIONS = {
    "server.clear_up": "Clean up after a failure",
    "server.live_migrate": "Live-migrate server",
    "server.live_migrate.arrive": "Finish live migration",
    "server.hard_reboot": "Hard-reboot server",
    "server.offload": "Offload shelved server",
    "server.rebuild_on_volume": "Rebuild server",
    "server.shutdown": "Shut down server",
    "server.attach_volume": "Attach volume to server",
    "server.detach_volume": "Detach volume from server",
    "server.attach_interface": "Attach interface to server",
    "server.detach_interface": "Detach interface from server",
    "server.backup": "Back up server",
    "server.confirm_resize": "Confirm resize of server",
    "server.revert_resize": "Revert resize of server",
    "share.access.allow": "Add access rule",
    "share.access.deny": "Remove access rule",
    "share.access.update": "Change access rule",
    "share.ensure": "Check exports of share",
    "share.migrate.cancel": "Cancel migration of share",
    "share.migrate.complete": "Complete migration of share",
    "share.server.migrate.activate": "Activate migrated share server",
    "share.server.migrate.cancel": "Cancel migration of share server",
    "share.server.migrate.complete": "Complete migration of share server",
    "share.server.add_subnet": "Add subnet to share server",
    "share.server.change_security_service": "Change security service of share server",
    "share.soft_delete": "Recycle share",
    "volume.attach_to_guest": "Attach volume",
    "volume.detach_from_guest": "Detach volume",
    "volume.image_copy": "Cache image",
    "volume.replica.update": "Sync volume replica",
    "volume.retype": "Change type of volume",
}
_VERBS = {"reset_status": "reset status of", "wire": "set up", "write_off": "give up"}
_STEPS = {
    "ask_guest": "Ask the guest to shut down",
    "await_departure": "Wait for the copy to be deleted",
    "bring_up": "Start",
    "call_off": "Cancel the promotion",
    "catch_up": "Send the latest changes",
    "cut_over": "Switch over",
    "dismantle_server": "Delete the share server",
    "dismiss_target": "Delete the copy",
    "fail": "Record the failure",
    "fill_image": "Write the image",
    "freeze": "Stop writes",
    "give_up": "Record the failure",
    "grow": "Extend the disk",
    "is_in_sync": "Check whether the replica is in sync",
    "is_root_volume_sound": "Check the root volume",
    "is_source_away": "Check whether the source is down",
    "keep_size": "Keep the former size",
    "leave_pool": "Release the pool's space",
    "let_go": "Release the disk",
    "mark_whole": "Mark as available",
    "place_again": "Choose another pool",
    "plug": "Connect to the guest",
    "provision": "Create on the back end",
    "put_back": "Restore the former state",
    "seed": "Copy the data",
    "send_the_rest": "Send the last writes",
    "settle": "Record the result",
    "take": "Take the snapshot",
    "take_over": "Take it over",
    "take_all": "Take the snapshots",
    "tell_users": "Tell its servers the new size",
    "thaw": "Allow writes again",
    "tidy": "Delete unused copies",
    "try_to_catch_up": "Send the latest changes",
    "unplug": "Disconnect from the guest",
    "wanted_state": "Read the power state to restore",
    "withdraw": "Cancel the attachment",
}
_STEP_BEGINNINGS = {
    "await ": "wait for the ",
    "forget ": "delete the record of the ",
    "is ": "check whether it is ",
    "was ": "check whether it was ",
}


def operation_title(name: str) -> str:
    """Return "Create share snapshot" for "share.snapshot.create"."""
    noun, _, verb = name.rpartition(".")
    words = f"{_VERBS.get(verb, verb)} {noun}".replace(".", " ").replace("_", " ")
    return _OPERATIONS.get(name) or words.capitalize()


def step_title(name: str) -> str:
    words = name.replace("_", " ")
    for beginning, plain in _STEP_BEGINNINGS.items():
        if words.startswith(beginning):
            words = plain + words.removeprefix(beginning)
    return _STEPS.get(name) or words.capitalize()
