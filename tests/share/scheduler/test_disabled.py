"""Back ends that are disabled, and types that no back end can serve."""

import pytest

from skerry.cli.client import Refused
from tests.share import factories as make
from tests.share.factories import QOS_TYPES
from tests.support.scenarios import id_in

SERVICES = "/share/v2/services"


def test_a_disabled_back_end_gets_nothing_new_unless_an_administrator_names_it(cloud):
    user, admin, name = cloud.demo, cloud.admin, {"host": "skerry@delta", "binary": "manila-share"}
    kind = make.make_type(admin, share_backend_name="delta")
    elsewhere = make.make_share(user, availability_zone="az1")
    admin.refused(400, "PUT", f"{SERVICES}/disable", "2.82", **name, disabled_reason="new disks")
    admin.put(f"{SERVICES}/disable", **name, disabled_reason="new disks")
    (shown,) = admin.get(SERVICES, status="disabled")
    assert (shown["host"], shown["disabled_reason"]) == ("skerry@delta", "new disks")
    with pytest.raises(Refused, match="is disabled"):
        make.make_share(user, share_type=kind)
    admin.act(elsewhere, "migration_start", make.migration_to("delta"))
    assert "is disabled" in admin.messages(id_in(elsewhere))[0]
    make.make_share(admin, share_type=kind, scheduler_hints={"only_host": "skerry@delta"})
    reply = admin.send("PUT", "/share/v2/os-services/enable", "2.6", **name)
    assert reply.json() == name | {"status": "enabled", "disabled": False}
    make.make_share(user, share_type=kind)


def test_a_qos_type_gives_no_share(cloud):
    kind = make.make_type(cloud.admin, default_qos_type="gold")
    with pytest.raises(Refused, match=r"400.*gold could not be found"):
        make.request_share(cloud.demo, share_type=kind)
    cloud.admin.post(QOS_TYPES, qos_type={"name": "gold", "specs": {"peak_iops": 100}})
    with pytest.raises(Refused, match=r"is error.*qos_type_support"):
        make.make_share(cloud.demo, share_type=kind)


def test_an_encryption_key_gives_no_share(cloud):
    fields = make.isolated(cloud.demo) | {"encryption_key_ref": "a-key"}
    with pytest.raises(Refused, match=r"400.*encryption_support"):
        make.request_share(cloud.demo, **fields)
    fields["share_type"] = make.make_type(cloud.admin, servers=True, encryption_support="share")
    with pytest.raises(Refused, match=r"is error.*encryption_support"):
        make.make_share(cloud.demo, **fields)
