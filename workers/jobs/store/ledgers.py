"""Each job's ledger, and the running totals of what it and its batch have paid."""

from collections.abc import Sequence
from dataclasses import fields

from sqlalchemy import BindParameter, Connection, bindparam, case, exists, insert, select, update

from workers.jobs.records import Status
from workers.jobs.store.leases import Lease, LeaseLost
from workers.jobs.store.schema import batches, entries, jobs, requests
from workers.jobs.store.tickets import BATCH_IS_BLOCKED, BATCH_IS_PAUSED
from workers.models.calls import Usage
from workers.models.ledger import Decided, Entry, from_lines, spent, to_line
from workers.repair.result import Outcome

_PAID: dict[str, BindParameter[float]] = {field.name: bindparam(f"paid_{field.name}") for field in fields(Usage)}

# Built once, since they run for every answer and take longer to build than to run.
# An answer also shows that the job gets on, and that the provider is back.
_CHARGE_JOB = (
    update(jobs)
    .where(jobs.c.id == bindparam("job"), jobs.c.lease == bindparam("token"), jobs.c.recorded == bindparam("position"))
    .values({name: jobs.c[name] + amount for name, amount in _PAID.items()})
    .values(recorded=bindparam("end"), crashes=case((bindparam("answered"), 0), else_=jobs.c.crashes))
    .returning(jobs.c.status)
)
_CHARGE_BATCH = (
    update(batches)
    .where(batches.c.id == bindparam("batch"))
    .values({name: batches.c[name] + amount for name, amount in _PAID.items()})
    .values(trouble=case((BATCH_IS_BLOCKED, batches.c.trouble)), try_again_at=None)
    .returning(BATCH_IS_PAUSED)
)
_ADD = insert(entries)


def read(db: Connection, job_id: str) -> list[Entry]:
    lines = select(entries.c.json).where(entries.c.job_id == job_id).order_by(entries.c.position)
    return list(from_lines(db.scalars(lines)))


def append(db: Connection, lease: Lease, position: int, new: Sequence[Entry]) -> bool:
    """Add to the ledger from `position` on, and say whether the job is to go on.

    A cancelled job keeps its lease, so that the answers that were in flight are not paid for again by a retry.
    """
    usage = spent(new)
    end = position + len(new)
    paid = {f"paid_{name}": amount for name, amount in vars(usage).items()}
    fence = {"job": lease.job_id, "token": lease.token, "position": position}
    if (status := db.scalar(_CHARGE_JOB, fence | paid | {"end": end, "answered": usage.calls > 0})) is None:
        # Unless this very write went through before, and only its acknowledgement was lost.
        if db.scalar(select(jobs.c.id).filter_by(id=lease.job_id, lease=lease.token, recorded=end)):
            return True
        raise LeaseLost
    _add(db, lease.job_id, position, new)
    paused = lease.batch_id and usage.calls and db.scalar(_CHARGE_BATCH, paid | {"batch": lease.batch_id})
    return status == Status.RUNNING and not paused


def hand_down(db: Connection, job_id: str, heir_id: str) -> None:
    """Begin a new job's ledger with this one's answers. Until it is asked for, the heir rests as a cancelled job."""
    answers = [entry for entry in read(db, job_id) if not isinstance(entry, Decided)]
    unasked = update(jobs).filter_by(id=heir_id, status=Status.QUEUED, recorded=0)
    unasked = unasked.where(~exists().where(requests.c.job_id == heir_id))
    if db.execute(unasked.values(status=Status.DONE, outcome=Outcome.CANCELLED, recorded=len(answers))).rowcount:
        _add(db, heir_id, 0, answers)


def _add(db: Connection, job_id: str, position: int, new: Sequence[Entry]) -> None:
    db.execute(_ADD, [{"job_id": job_id, "position": n, "json": to_line(e)} for n, e in enumerate(new, position)])
