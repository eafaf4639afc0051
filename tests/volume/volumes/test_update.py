"""Updating a volume."""

from tests.volume.factories import make_volume, refused_action


def test_the_name_metadata_and_flags_change(cloud):
    user, volume = cloud.demo, make_volume(cloud.demo, metadata={"old": "1"})
    user.act(volume, "os-update_readonly_flag", {"readonly": "true"})
    user.act(volume, "os-set_bootable", {"bootable": True})
    user.put(volume, volume={"display_name": "new", "metadata": {"new": "2"}})
    shown = user.get(volume)
    assert (shown["name"], shown["bootable"]) == ("new", "true")
    assert shown["metadata"] == {"new": "2", "readonly": "True"}
    wrong = {"metadata": {"min_ram": "lots"}}
    assert "'min_ram'" in refused_action(user, 400, volume, "os-set_image_metadata", wrong)
