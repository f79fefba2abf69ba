"""What `throughput` compares with: RQ's own worker, one job at a time, around the same loop and client.

It is given every advantage: no store to write to, and everything imported before it forks.
"""

import sys

import redis
import rq
from rq.serializers import JSONSerializer

from workers.models.client import Client
from workers.models.endpoints import lineup_of
from workers.models.ledger import MemoryLedger
from workers.repair.loop import repair
from workers.repair.policy import Policy

if __name__ == "__main__":
    policy = Policy()
    client = Client(lineup_of(policy) or {})

    def run(document: str, query: str) -> str:
        return repair(document, query, policy, client, MemoryLedger()).outcome

    rq.Worker(["default"], connection=redis.Redis.from_url(sys.argv[1]), serializer=JSONSerializer).work(
        logging_level="WARNING"
    )
