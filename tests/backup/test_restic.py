"""The repository on restic: each form of content, each place, and each way to fail."""

import os
import subprocess
import sys
import time

import pytest

from skerry.backup.repositories import restic_process
from skerry.backup.repositories.protocol import Archive, Directory, File, Progress
from skerry.backup.repositories.restic import Restic
from skerry.core.errors import DriverError, Invalid, Unavailable
from skerry.host import mounts, programs
from skerry.node import configuration
from tests.backup import places

pytestmark = [pytest.mark.slow, pytest.mark.root]


def opened(settings, tmp_path):
    repository = Restic(configuration.load_backup(None, settings), tmp_path)
    repository.create()
    return repository


def disk(tmp_path, mib=4):
    with (path := tmp_path / "disk").open("wb") as file:
        file.seek(20 << 20)
        file.write(os.urandom(mib << 20))
        file.truncate(file.tell() + (20 << 20))
    return File(path)


def store(repository, content, parent=None):
    return repository.store(content, {"copy": "c"}, parent, Progress())[0]


@pytest.mark.usefixtures("each_restic")
def test_a_file_keeps_its_holes_and_outlasts_a_snapshot_with_the_same_data(tmp_path):
    repository = opened(places.at(tmp_path / "repository", tmp_path), tmp_path)
    first = store(repository, source := disk(tmp_path))
    second, added = repository.store(source, {}, first.snapshot, Progress())
    assert added < 10_000
    repository.remove([first.snapshot], Progress())
    for used_bytes in (4 << 20, second.size):  # The second is a thick volume's.
        (target := tmp_path / f"out-{used_bytes}").mkdir()
        repository.restore(second, target, Progress(), used_bytes)
        assert (target / "disk").read_bytes() == source.path.read_bytes()
        assert (target / "disk").stat().st_blocks * 512 < 16 << 20

    repository.check(progress := Progress())
    assert progress.percent == 100
    pack = max((tmp_path / "repository/data").glob("*/*"), key=lambda each: each.stat().st_size)
    with pack.open("r+b") as file:
        file.write(b"rotten")
    with pytest.raises(DriverError, match="repository contains errors"):
        repository.check(Progress())
    (target / "disk").unlink()
    with pytest.raises(DriverError):
        repository.restore(second, target, Progress())


@pytest.mark.usefixtures("each_restic")
def test_a_stream_that_fails_stores_nothing_and_its_lock_is_removed(tmp_path):
    def chunks():
        yield os.urandom(3 << 20)
        raise DriverError("The connection was lost.")

    repository = opened(places.at(tmp_path / "repository", tmp_path), tmp_path)
    with pytest.raises(DriverError, match="connection was lost"):
        store(repository, Archive(chunks(), 0))
    assert (repository.snapshots(), repository.may_have_stale_lock) == ([], True)
    repository.unlock()
    assert list((tmp_path / "repository/locks").iterdir()) == []
    assert not repository.may_have_stale_lock

    (tree := tmp_path / "data").mkdir()
    assert store(repository, Directory(tree), parent="ab" * 32).form == "directory"


@pytest.mark.usefixtures("each_restic")
def test_an_s3_server_that_goes_away_gives_a_message_in_time(tmp_path):
    with places.s3_server(tmp_path) as (server, settings):
        stored = store(repository := opened(settings, tmp_path), Archive([b"a", b"", b"b"], 2))
        assert b"".join(repository.read(stored, Progress())) == b"ab"
        server.kill()
        began = time.monotonic()
        with pytest.raises(DriverError, match="connection refused"):
            store(repository, disk(tmp_path))
        assert time.monotonic() - began < 60


def test_a_silent_restic_is_given_up_only_when_it_writes_nothing(monkeypatch):
    monkeypatch.setattr(restic_process, "_SILENT_SECONDS", 2.5)
    writes = (
        "f = open('/dev/null', 'wb'); [(f.write(bytes(2 << 20)), sleep(0.5)) for _ in range(8)]"
    )
    command, counted = [sys.executable, "-c", f"from time import sleep; {writes}; sleep(60)"], []
    with pytest.raises(DriverError, match="did not finish"):
        list(restic_process.run(command, {}, 0, counted.append))
    assert counted[-1] >= 16 << 20


def test_a_lock_that_is_released_while_restic_reads_it_is_no_failure():
    def complaining(kind):
        line = f"Load(<{kind}/20e3>, 0, 0) returned error, retrying after 1s: Key does not exist."
        return b"".join(
            restic_process.run(["sh", "-c", f"echo '{line}' >&2; echo done"], {}, 0, int)
        )

    assert complaining("lock") == b"done\n"
    with pytest.raises(DriverError, match="does not exist"):
        complaining("index")


def test_a_repository_over_sftp_works_until_its_machine_goes_away(machine, tmp_path):
    repository = opened(places.over_sftp(machine, tmp_path), tmp_path)
    stored = store(repository, source := disk(tmp_path))
    assert b"".join(repository.read(stored, Progress())) == source.path.read_bytes()
    machine.stop()
    with pytest.raises(DriverError, match="sftp:filer:/data/repository failed"):
        store(repository, source)


def test_a_full_repository_says_so_and_a_prune_gives_it_room_again(state_dir, tmp_path):
    mounts.mount("tmpfs", small := state_dir / "small", "--types=tmpfs", "--options=size=40m")
    repository = opened(places.at(small, tmp_path), tmp_path)
    with pytest.raises(DriverError, match="no space left on device"):
        store(repository, disk(tmp_path, 60))
    repository.remove([], Progress())
    store(repository, disk(tmp_path, 30))


@pytest.mark.usefixtures("each_restic")
def test_a_repository_without_room_for_a_lock_is_read(state_dir, tmp_path):
    mounts.mount("tmpfs", small := state_dir / "small", "--types=tmpfs", "--options=size=8m")
    repository = opened(places.at(small, tmp_path), tmp_path)
    (tree := tmp_path / "data").mkdir()
    (tree / "note").write_text("kept")
    stored = [store(repository, each) for each in (Directory(tree), Archive([b"kept"], 4))]
    with pytest.raises(OSError, match="No space"):
        (small / "ballast").write_bytes(bytes(8 << 20))
    repository.restore(stored[0], tmp_path / "out", Progress())
    assert (tmp_path / "out/data/note").read_text() == "kept"
    assert b"".join(repository.read(stored[1], Progress())) == b"kept"


def test_a_repository_that_someone_has_locked_says_who(tmp_path):
    repository = opened(places.at(place := tmp_path / "repository", tmp_path), tmp_path)
    given = [f"--repo={place}", f"--password-file={tmp_path}/backup.password", "--no-cache"]
    backup = ["restic", *given, "backup", "--stdin"]
    with subprocess.Popen(backup, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL) as other:
        programs.wait_for(lambda: places.locks_in(place), "the lock")
        with pytest.raises(DriverError, match=f"already locked by PID {other.pid}"):
            repository.remove([], Progress())
    assert repository.snapshots() == []  # The administrator's own is not Skerry's.


def test_a_password_that_cannot_be_used_is_named(tmp_path):
    repository = opened(places.at(tmp_path / "repository", tmp_path), tmp_path)
    key = repository.derived_key("purpose")
    (password := tmp_path / "backup.password").write_bytes(b"\xef\xbb\xbfcorrect horse\r\n")
    assert (repository.snapshots(), repository.derived_key("purpose")) == ([], key)
    for text, named in (("other", "wrong password"), (" \n", "is empty"), (None, "No such file")):
        password.write_text(text) if text else password.unlink()
        with pytest.raises((DriverError, Unavailable), match=named):
            repository.snapshots()


@pytest.mark.parametrize(
    ("given", "named"),
    [
        (["repository=/srv/backups"], "needs a password_file"),
        (["repository=backups", "password_file=/a"], "absolute path"),
        (["repository=local:backups", "password_file=/a"], "absolute path"),
        (["password_file=secret"], "absolute path"),
    ],
)
def test_settings_that_would_lose_the_backups_are_refused(given, named):
    with pytest.raises(Invalid, match=named):
        configuration.load_backup(None, [f"backup.{each}" for each in given])


def test_the_address_is_shown_without_its_password(tmp_path):
    given = configuration.load_backup(None, places.at("rest:https://me:p@ss@b.example/a", tmp_path))
    assert Restic(given, tmp_path).address == "rest:https://me@b.example/a"
