"""Alembic runs this inside the transaction that `database.py` holds."""

from alembic import context

from workers.jobs.store.database import VERSION_TABLE

context.configure(connection=context.config.attributes["connection"], version_table=VERSION_TABLE)
context.run_migrations()
