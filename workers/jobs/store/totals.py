"""Counts over the whole store, so that one scrape of any process covers every worker."""

from dataclasses import fields

from sqlalchemy import Connection, exists, func, select

from workers.jobs.records import Status, Totals
from workers.jobs.store.database import Now
from workers.jobs.store.schema import batches, jobs, tickets
from workers.jobs.store.tickets import BATCH_IS_PAUSED
from workers.models.calls import Usage


def totals(db: Connection) -> Totals:
    groups = db.execute(
        select(jobs.c.status, jobs.c.outcome, func.count()).group_by(jobs.c.status, jobs.c.outcome)
    ).all()
    paused = select(func.count()).where(BATCH_IS_PAUSED, exists().where(tickets.c.batch_id == batches.c.id))
    first = select(Now() - func.min(tickets.c.created_at)).join(jobs)
    wait = db.scalar(first.where(tickets.c.batch_id.is_(None), jobs.c.status == Status.QUEUED))
    sums = (func.coalesce(func.sum(jobs.c[field.name]), 0) for field in fields(Usage))
    calls, input_tokens, cached_tokens, output_tokens, cost = db.execute(select(*sums)).one()
    return Totals(
        jobs={status: sum(count for found, _, count in groups if found == status) for status in Status},
        outcomes={outcome: count for _, outcome, count in groups if outcome},
        paused_batches=db.execute(paused).scalar_one(),
        longest_wait=wait or 0.0,
        usage=Usage(int(calls), int(input_tokens), int(cached_tokens), int(output_tokens), float(cost)),
    )
