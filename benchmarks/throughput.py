"""One worker, two workers and eight stock RQ workers, against a simulated provider: 2 s a call, 100 calls a second."""

import argparse
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import redis
import rq
from rq.serializers import JSONSerializer

from benchmarks.deployment import Deployment, sound_rows
from benchmarks.servers import Postgres, Redis, eventually
from benchmarks.simulator.provider import Conditions, Simulator, simulating

LIMIT = 100
PROVIDER = Conditions(latency=2, calls_per_second=LIMIT)
POLICY = f"[endpoints.default]\nrequests_per_minute = {LIMIT * 60}\n"
STOCK_WORKERS = 8


@dataclass(frozen=True)
class Run:
    documents_per_second: float
    """From the first call to the last result."""
    calls_per_second: float
    """While the middle half of the calls was sent."""
    throttled: float
    most_in_flight: int
    megabytes: float
    """The most that the workers held together."""


def ours(workers: int, documents: int, folder: Path) -> Run:
    with Redis() as queue, Postgres() as postgres, simulating(conditions=PROVIDER) as simulator:
        servers = {"JUDGEFIX_REDIS_URL": queue.url, "JUDGEFIX_DATABASE_URL": postgres.new_database()}
        with Deployment(folder, _model(simulator) | servers, POLICY) as deployment:
            deployment.serve()
            processes = [deployment.worker() for _ in range(workers)]
            batch = f"/v1/batches/{deployment.submit_batch(sound_rows(documents))}"
            run = _watch(
                simulator,
                documents,
                done=lambda: deployment.get(batch)["status"] == "done",
                megabytes=lambda: sum(process.megabytes() for process in processes),
            )
            _require_released(documents, deployment.get(batch)["outcomes"].get("released", 0))
            return run


def stock(documents: int, folder: Path) -> Run:
    with (
        Redis() as server,
        simulating(conditions=PROVIDER) as simulator,
        Deployment(folder, _model(simulator)) as deployment,
    ):
        queue = rq.Queue(connection=redis.Redis.from_url(server.url), serializer=JSONSerializer)
        command = (sys.executable, "-m", "benchmarks.stock_worker", server.url)
        processes = [deployment.start(*command) for _ in range(STOCK_WORKERS)]
        eventually(lambda: rq.Worker.count(queue=queue) == STOCK_WORKERS, seconds=180)
        jobs = [queue.enqueue("__main__.run", row["document"], row["query"]) for row in sound_rows(documents)]
        run = _watch(
            simulator,
            documents,
            done=lambda: all(job.is_finished or job.is_failed for job in jobs),
            megabytes=lambda: sum(process.megabytes() for process in processes),
        )
        _require_released(documents, sum(job.return_value() == "released" for job in jobs))
        return run


def _model(simulator: Simulator) -> dict[str, str]:
    return {"JUDGEFIX_MODEL": "simulated", "OPENAI_BASE_URL": simulator.url}


def _watch(simulator: Simulator, documents: int, done: Callable[[], bool], megabytes: Callable[[], float]) -> Run:
    counts = simulator.counts
    eventually(lambda: counts.calls)
    started = time.monotonic()
    samples = []
    while not done():
        samples.append((time.monotonic(), counts.calls, megabytes()))
        time.sleep(0.25)
    seconds = time.monotonic() - started
    first, *_, last = (sample for sample in samples if counts.calls / 4 <= sample[1] <= counts.calls * 3 / 4)
    return Run(
        documents_per_second=documents / seconds,
        calls_per_second=(last[1] - first[1]) / (last[0] - first[0]),
        throttled=counts.throttled / (counts.calls + counts.throttled),
        most_in_flight=counts.most_in_flight,
        megabytes=max(sample[2] for sample in samples),
    )


def _require_released(documents: int, released: int) -> None:
    if released != documents:
        raise RuntimeError(f"Only {released} of {documents} sound documents were released.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--documents", type=int, default=480)
    documents = parser.parse_args().documents
    with tempfile.TemporaryDirectory() as folder:
        one = ours(1, documents, Path(folder, "one"))
        two = ours(2, documents, Path(folder, "two"))
        eight = stock(2 * STOCK_WORKERS, Path(folder, "stock"))
    print(f"{'simulated':<20} documents/s  calls/s  throttled  in flight     MB")
    for name, run in {"1 worker": one, "2 workers": two, f"{STOCK_WORKERS} stock RQ workers": eight}.items():
        rates = f"{run.documents_per_second:11.2f} {run.calls_per_second:8.1f} {run.throttled:10.2%}"
        print(f"{name:<20} {rates} {run.most_in_flight:10} {run.megabytes:6.0f}")
    print(f"One worker does {one.documents_per_second / eight.documents_per_second:.1f} times the documents a second.")


if __name__ == "__main__":
    main()
