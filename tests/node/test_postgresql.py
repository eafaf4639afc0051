"""A PostgreSQL that goes away, is reached with the user's options, or is behind PgBouncer."""

import time
from contextlib import closing

import psycopg
import pytest
import sqlalchemy as sa

from skerry.cli.demo.process import SkerryProcess
from skerry.core.errors import Invalid, SkerryError
from skerry.core.postgresql import Postgresql
from tests.share.factories import SHARES, make_share, request_share
from tests.volume.factories import make_volume, request_volume


@pytest.mark.parametrize("seconds", [1, pytest.param(100, marks=pytest.mark.extended)])
def test_operations_finish_when_the_database_returns(open_cloud, postgresql_server, seconds):
    with open_cloud(f"database={postgresql_server.new_database()}", simulate=True) as cloud:
        user = cloud.demo
        for call in ("share.create_share", "volume.create"):
            cloud.fault(call, delay=3600, fail=False, times=7)
        made = [request(user) for request in (request_share, request_volume) for _ in range(7)]
        cloud.await_faults()
        with postgresql_server.away():
            cloud.faults.clear()
            assert "database cannot be used" in user.refused(503, "GET", SHARES)
            time.sleep(seconds)
        returned = time.monotonic()
        for each in made:
            user.wait(each, "available")
        assert time.monotonic() - returned < 30


def test_the_options_of_the_url_are_kept(open_cloud, postgresql_server):
    options = "options=-csearch_path%3Dmine%20-ctcp_keepalives_idle%3D7&application_name=ours"
    with open_cloud(f"database={postgresql_server.new_database()}", simulate=True) as cloud:
        url = cloud.node.settings.database
        with cloud.node.db.write() as tx:
            tx.execute(sa.text("CREATE SCHEMA mine"))
        cloud.restart(f"database={url}&{options}&connect_timeout=3")
        with cloud.node.db.read() as tx:
            given = tx.connection.connection.dbapi_connection.info.get_parameters()
            sources = dict(tx.execute(sa.text("SELECT name, source FROM pg_settings")).all())
            schemas = tx.execute(
                sa.text("SELECT schemaname FROM pg_tables WHERE tablename = 'counters'")
            )
            assert set(schemas.scalars()) == {"public", "mine"}
        assert (given["application_name"], given["connect_timeout"]) == ("ours", "3")
        assert sources["tcp_keepalives_idle"] == "client"
        assert sources["tcp_keepalives_interval"] == "session"


@pytest.mark.slow
def test_it_works_behind_pgbouncer_in_session_mode(open_cloud, postgresql_server):
    with (
        postgresql_server.pgbouncer("session") as url,
        open_cloud(f"database={url}", simulate=True) as cloud,
    ):
        for make in (make_share, make_volume):
            cloud.demo.remove(make(cloud.demo))


@pytest.mark.slow
@pytest.mark.parametrize("encoding", ["SQL_ASCII", "LATIN1"])
def test_a_database_that_is_not_in_utf8_is_refused_unless_it_has_a_cloud(
    postgresql_server, encoding
):
    url = postgresql_server.new_database(f"ENCODING {encoding} LOCALE 'C' TEMPLATE template0")
    with closing(Postgresql(url, {})) as store:
        with pytest.raises(Invalid, match=f"encoding {encoding}, and must have UTF8"):
            store.verify()
        with psycopg.connect(url) as connection:
            connection.execute("CREATE TABLE alembic_version ()")
        store.verify()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("mode", "reason"), [("transaction", "pool_mode = session"), ("statement", "statement pooling")]
)
def test_pgbouncer_in_another_mode_is_refused(state_dir, postgresql_server, mode, reason):
    with postgresql_server.pgbouncer(mode) as url:
        skerry = SkerryProcess(state_dir, ["--simulate", "--database", url])
        try:
            with pytest.raises(SkerryError, match=reason):
                skerry.start()
        finally:
            skerry.stop()
    assert "Traceback" not in skerry.log.read_text()
