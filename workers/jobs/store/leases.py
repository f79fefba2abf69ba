"""A worker's side of the store. It claims a job by a lease, and every write is fenced: it needs that lease."""

import json
import uuid
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any

from sqlalchemy import ColumnElement, Connection, Row, delete, exists, insert, select, update

from workers.jobs.records import Json, Status
from workers.jobs.store.database import Now
from workers.jobs.store.intake import StoredPolicy
from workers.jobs.store.schema import batches, inputs, jobs, policies, requests, results, tickets
from workers.jobs.store.tickets import BATCH_IS_PAUSED, BATCH_MAY_RUN, JOB_MAY_START, Ticket, in_line
from workers.repair.result import Result

NO_LEASE = {"lease": None, "lease_holder": None, "lease_until": None}


class LeaseLost(Exception):
    """The job is no longer this worker's: it was given to another, cancelled or deleted."""


@dataclass(frozen=True)
class Lease:
    job_id: str
    batch_id: str | None
    """The batch that pays for this attempt."""
    backlog: bool
    token: str
    identity: str | None
    recorded: int
    crashes: int
    setbacks: int


@dataclass(frozen=True)
class Work:
    document: str
    query: str
    policy: StoredPolicy
    waivers: Sequence[Json]


def claim(db: Connection, wanted: Sequence[Ticket], holder: str, seconds: float) -> list[Lease]:
    """Leases on those of the jobs that may still start. A ticket that comes twice, or late, gives none."""
    leases = []
    for ticket in wanted:
        token = uuid.uuid4().hex
        taking = update(jobs).where(jobs.c.id == ticket.job_id, JOB_MAY_START, in_line(ticket.batch_id))
        if ticket.batch_id:
            taking = taking.where(exists().where(batches.c.id == ticket.batch_id, BATCH_MAY_RUN))
        taking = taking.values(status=Status.RUNNING, lease=token, lease_holder=holder, lease_until=Now() + seconds)
        if job := db.execute(taking.returning(*jobs.c["identity", "recorded", "crashes", "setbacks"])).first():
            leases.append(Lease(ticket.job_id, ticket.batch_id, ticket.backlog, token, *job))
    return leases


def renew(db: Connection, leases: Collection[Lease], seconds: float) -> set[str]:
    """Returns the tokens of those that are still held."""
    return set(
        db.scalars(update(jobs).where(_held(leases)).values(lease_until=Now() + seconds).returning(jobs.c.lease))
    )


def is_held(db: Connection, lease: Lease) -> bool:
    return db.scalar(select(jobs.c.id).where(_held([lease]))) is not None


def release(db: Connection, leases: Collection[Lease]) -> None:
    """The jobs keep their ledgers and their places in line."""
    db.execute(update(jobs).where(_held(leases)).values(status=Status.QUEUED, **NO_LEASE))


def expire(db: Connection, dead_holders: Collection[str] = ()) -> Sequence[str]:
    """Put back in line the jobs whose workers have died or frozen, and return their ids."""
    lapsed = (jobs.c.lease_until < Now()) | jobs.c.lease_holder.in_(dead_holders)
    expiring = update(jobs).where(jobs.c.status == Status.RUNNING, lapsed).returning(jobs.c.id)
    return db.scalars(expiring.values(status=Status.QUEUED, crashes=jobs.c.crashes + 1, **NO_LEASE)).all()


def holders(db: Connection) -> set[str]:
    """The processes that hold a lease or a batch."""
    of_leases = select(jobs.c.lease_holder).where(jobs.c.status == Status.RUNNING)
    return set(db.scalars(of_leases.union(select(batches.c.holder).where(batches.c.holder.is_not(None)))))


def load(db: Connection, job_id: str) -> Work:
    texts = select(inputs.c.document, inputs.c.query, inputs.c.waivers, policies.c.name, policies.c.json)
    found = db.execute(texts.join_from(inputs, policies).where(inputs.c.job_id == job_id)).first()
    if found is None:
        raise LeaseLost
    return Work(found.document, found.query, StoredPolicy(found.name, found.json), json.loads(found.waivers))


def finish(db: Connection, lease: Lease, result: Result, *, reusable: bool) -> None:
    identity = jobs.c.identity if reusable else None
    _end(
        db, lease, status=Status.DONE, outcome=result.outcome, cause=result.cause, identity=identity, finished_at=Now()
    )
    db.execute(insert(results), {"job_id": lease.job_id, "json": json.dumps(result.as_json(), ensure_ascii=False)})
    db.execute(delete(tickets).where(tickets.c.job_id == lease.job_id))
    if lease.batch_id:
        finished = update(batches).where(batches.c.id == lease.batch_id)
        db.execute(finished.values(finished_jobs=batches.c.finished_jobs + 1))


def paying_batch(db: Connection, lease: Lease) -> Row[*tuple[Any, ...]] | None:
    return db.execute(select(batches).where(batches.c.id == lease.batch_id)).first()


def was_ever_answered(db: Connection, lease: Lease) -> bool:
    """Whether any row of the job's batch has an answer, be it from an earlier run."""
    answered = exists().where(requests.c.batch_id == lease.batch_id, requests.c.job_id == jobs.c.id, jobs.c.calls > 0)
    return bool(db.scalar(select(answered)))


def pause(db: Connection, lease: Lease, trouble: str) -> bool:
    """Hold the job's batch until a person acts. Says whether this is news."""
    _end(db, lease, status=Status.QUEUED)
    pausing = update(batches).where(batches.c.id == lease.batch_id, ~BATCH_IS_PAUSED)
    return db.execute(pausing.values(trouble=trouble, try_again_at=None)).rowcount > 0


def set_back(db: Connection, lease: Lease, trouble: str, seconds: float) -> None:
    """Hand the job back, and rest its batch for a moment."""
    _end(db, lease, status=Status.QUEUED, setbacks=jobs.c.setbacks + 1)
    resting = update(batches).where(batches.c.id == lease.batch_id, ~BATCH_IS_PAUSED)
    db.execute(resting.values(trouble=trouble, try_again_at=Now() + seconds))


def _held(leases: Collection[Lease]) -> ColumnElement[bool]:
    ids, tokens = [lease.job_id for lease in leases], [lease.token for lease in leases]
    return jobs.c.id.in_(ids) & jobs.c.lease.in_(tokens) & (jobs.c.status == Status.RUNNING)


def _end(db: Connection, lease: Lease, **values: object) -> None:
    mine = update(jobs).filter_by(id=lease.job_id, lease=lease.token, status=Status.RUNNING)
    if not db.execute(mine.values(**values, **NO_LEASE)).rowcount:
        raise LeaseLost
