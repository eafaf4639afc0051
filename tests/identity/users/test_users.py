"""Users and their attributes."""

from tests.identity.factories import USERS, make_user


def test_a_user_keeps_further_attributes_and_never_shows_a_password(cloud):
    user = make_user(cloud.admin, email="ada@example.org", desk="7")
    assert "s3cret" not in str(user)
    changed = cloud.admin.request("PATCH", f"{USERS}/{user['id']}", json={"user": {"desk": None}})
    assert changed.json()["user"] == {key: user[key] for key in user if key != "desk"}
