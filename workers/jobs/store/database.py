"""Opening and migrating the store, its transactions, and all that differs between SQLite and PostgreSQL."""

import sqlite3
import threading
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import Any, Concatenate, ParamSpec, TypeVar

from sqlalchemy import URL, Connection, Double, Engine, Table, create_engine, event, exc, inspect, make_url
from sqlalchemy.dialects import postgresql, sqlite
from sqlalchemy.ext.compiler import compiles
from sqlalchemy.sql.compiler import SQLCompiler
from sqlalchemy.sql.functions import FunctionElement
from tenacity import Retrying, retry_if_exception, stop_after_delay, wait_random

from workers.jobs.records import Unavailable
from workers.jobs.settings import Settings
from workers.jobs.store.schema import REVISION
from workers.models.endpoints import Misconfigured

P = ParamSpec("P")
T = TypeVar("T")

MIGRATIONS = "workers.jobs.store:migrations"
VERSION_TABLE = "judgefix_revision"

_CONNECTIONS = 8
_MIGRATION_LOCK = int.from_bytes(b"judgefix")
_DEADLOCK = "40P01"
_BAD_OPTION = "JUDGEFIX_DATABASE_URL has an option that its database does not know, or one with a bad value."
_LIBPQ_OPTIONS = {
    "client_encoding": "utf8",
    "connect_timeout": "5",
    "tcp_user_timeout": "10000",
    # That timeout is for what we send. A machine that vanishes while we wait for its reply is found by these.
    "keepalives_idle": "5",
    "keepalives_interval": "2",
    "keepalives_count": "3",
}


class Now(FunctionElement[float]):
    """The database's clock, so that machines whose clocks differ agree on when a lease ends."""

    type = Double()
    inherit_cache = True


@compiles(Now)
def _now(_: Now, compiler: SQLCompiler, **__: Any) -> str:
    if compiler.dialect.name == "sqlite":
        return "((julianday('now') - 2440587.5) * 86400)"
    return "date_part('epoch', statement_timestamp())"


def upsert(db: Connection, table: Table) -> postgresql.Insert | sqlite.Insert:
    return sqlite.insert(table) if db.dialect.name == "sqlite" else postgresql.insert(table)


def _may_run_again(error: BaseException) -> bool:
    """Whether nothing was committed, and the next try may well succeed."""
    if not isinstance(error, exc.DBAPIError):
        return False
    # SQLite does not wait for every lock, as when two processes turn on its log at once.
    busy = getattr(error.orig, "sqlite_errorcode", 0) & 0xFF == sqlite3.SQLITE_BUSY
    # A connection from before a restart. With no statement it broke in the commit, which may have gone through.
    stale = error.connection_invalidated and error.statement is not None
    return busy or stale or getattr(error.orig, "sqlstate", None) == _DEADLOCK


_RETRYING = Retrying(
    retry=retry_if_exception(_may_run_again), stop=stop_after_delay(20), wait=wait_random(0, 0.1), reraise=True
)


class Database:
    def __init__(self, settings: Settings) -> None:
        url = _url(settings)
        self.name = url.set(query={}).render_as_string(hide_password=True)
        self._is_sqlite = url.get_backend_name() == "sqlite"
        try:
            self._engine = _sqlite(url) if self._is_sqlite else _postgresql(url)
        except (exc.ArgumentError, ValueError):
            raise Misconfigured(_BAD_OPTION) from None
        # SQLite has one writer, and those that wait for it poll. Among our own threads a lock is fairer and quicker.
        self._one_writer: AbstractContextManager[object] = threading.Lock() if self._is_sqlite else nullcontext()
        self.write(_migrate)

    def read(self, work: Callable[Concatenate[Connection, P], T], *args: P.args, **kwargs: P.kwargs) -> T:
        return self._run(lambda db: work(db, *args, **kwargs), "BEGIN")

    def write(self, work: Callable[Concatenate[Connection, P], T], *args: P.args, **kwargs: P.kwargs) -> T:
        """Commit all of `work` or none of it. It may be run more than once."""
        with self._one_writer:
            return self._run(lambda db: work(db, *args, **kwargs), "BEGIN IMMEDIATE")

    def close(self) -> None:
        self._engine.dispose()

    def _run(self, work: Callable[[Connection], T], begin: str) -> T:
        try:
            return _RETRYING(lambda: self._transaction(work, begin))
        except (exc.IntegrityError, exc.DataError):
            raise
        except (exc.DBAPIError, exc.TimeoutError) as error:
            reason = str(getattr(error, "orig", error)).partition("\n")[0]
            raise Unavailable(f"The store at {self.name} cannot be used: {reason}") from error

    def _transaction(self, work: Callable[[Connection], T], begin: str) -> T:
        with self._engine.begin() as db:
            if self._is_sqlite:
                db.exec_driver_sql(begin)
            return work(db)


def _url(settings: Settings) -> URL:
    if settings.database_url is None:
        return URL.create("sqlite", database=str(settings.home.expanduser() / "store.db"))
    try:
        url = make_url(settings.database_url)
    except (exc.ArgumentError, ValueError):
        url = URL.create("")
    match url.get_backend_name():
        case "postgres" | "postgresql":
            return url.set(drivername="postgresql+psycopg")
        case "sqlite" if url.database and url.database != ":memory:":
            return url.set(drivername="sqlite")
        case _:
            raise Misconfigured("JUDGEFIX_DATABASE_URL must be postgresql://USER@HOST/DATABASE or sqlite:///FILE.")


def _sqlite(url: URL) -> Engine:
    file = Path(str(url.database))
    try:
        # It holds users' documents, and SQLite would make it readable by all.
        file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        if not file.exists():
            file.touch(mode=0o600)
    except OSError as error:
        raise Unavailable(f"The store cannot be made at {file} ({error.strerror}). Set JUDGEFIX_HOME.") from error
    engine = create_engine(
        url, pool_size=_CONNECTIONS, hide_parameters=True, connect_args={"timeout": 20, "isolation_level": None}
    )

    @event.listens_for(engine, "connect")
    def set_up(connection: sqlite3.Connection, _: object) -> None:
        for pragma in ("journal_mode = WAL", "synchronous = FULL", "foreign_keys = ON", "secure_delete = ON"):
            connection.execute(f"PRAGMA {pragma}")

    return engine


def _postgresql(url: URL) -> Engine:
    try:
        from psycopg.pq import Conninfo
    except ImportError:
        raise Misconfigured("PostgreSQL needs psycopg: install judgefix with its `postgres` extra.") from None
    # Any other would reach psycopg as an argument, and `autocommit=false` would then put an end to transactions.
    if url.query.keys() - {option.keyword.decode() for option in Conninfo.get_defaults()}:
        raise Misconfigured(_BAD_OPTION)
    engine = create_engine(
        url.set(query=_LIBPQ_OPTIONS | dict(url.query)),
        isolation_level="READ COMMITTED",  # whatever the server's default, since the locks here count on it
        pool_size=_CONNECTIONS,
        max_overflow=0,
        hide_parameters=True,
    )

    @event.listens_for(engine, "connect")
    def set_up(connection: Any, _: object) -> None:
        # A worker that freezes inside a transaction would otherwise keep its jobs locked past their leases.
        connection.execute("SET idle_in_transaction_session_timeout = '10s'")
        # psycopg prepares what it runs often, and a plan kept from when the tables were small scans a whole backlog.
        connection.execute("SET plan_cache_mode = force_custom_plan")
        connection.commit()

    return engine


def _migrate(db: Connection) -> None:
    """One transaction under a lock: of several processes that start at once, one migrates and the rest find it done."""
    if db.dialect.name == "postgresql":
        db.exec_driver_sql("SET LOCAL idle_in_transaction_session_timeout = 0")
        db.exec_driver_sql(f"SELECT pg_advisory_xact_lock({_MIGRATION_LOCK})")
    migrated = inspect(db).has_table(VERSION_TABLE)
    found = db.exec_driver_sql(f"SELECT version_num FROM {VERSION_TABLE}").scalar_one() if migrated else "0"
    if int(found) > int(REVISION):
        raise Unavailable(f"The store is at revision {found}, and this judgefix knows {REVISION}. Upgrade judgefix.")
    if not migrated and db.dialect.name == "postgresql":
        _require_unicode(db)
    if found != REVISION:
        # Imported here because it takes as long as the rest of start-up, and is needed once for each upgrade.
        from alembic import command, config

        scripts = config.Config(attributes={"connection": db})
        scripts.set_main_option("script_location", MIGRATIONS)
        command.upgrade(scripts, REVISION)


def _require_unicode(db: Connection) -> None:
    encoding = db.exec_driver_sql("SHOW server_encoding").scalar_one()
    if encoding not in ("UTF8", "SQL_ASCII"):  # The latter keeps bytes as they come.
        raise Misconfigured(f"JUDGEFIX_DATABASE_URL names a database in {encoding}. Create it with ENCODING 'UTF8'.")
