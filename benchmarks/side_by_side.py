"""judgefix against the all-model baseline, both on the simulated model. Every figure that it prints is simulated."""

import argparse
import random
import statistics
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from itertools import cycle, islice
from typing import Any

from benchmarks import baseline
from benchmarks.baseline import Ending
from benchmarks.evaluation_set import MEANING, VISIBLE, evaluation_set, row, with_faults
from benchmarks.simulator.faults import faults_in
from benchmarks.simulator.model import Noise
from benchmarks.simulator.provider import Conditions, simulating
from workers.models.calls import Model
from workers.models.client import Client
from workers.models.endpoints import Endpoint, ModelPolicy, lineup_of
from workers.models.ledger import MemoryLedger
from workers.repair.loop import repair
from workers.repair.policy import Policy
from workers.repair.result import Outcome

SOUND_BUT_FAILED = 0.155  # by a single review, which is four votes
LARGE_BASES = ("cashflow.md", "crm.md", "projects.md", "purchasing.md", "recruiting.json")
LATENCY = 1.0

Row = Mapping[str, Any]
Arm = Callable[[str, str, Policy, Model], Ending]


@dataclass(frozen=True)
class Tally:
    documents: int
    released: int
    falsely_released: int
    """Released with a seeded fault, old or new, still in it."""
    sound_edited: int
    calls: float
    tokens: float
    seconds: float
    prefix_share: float


def judgefix(document: str, query: str, policy: Policy, model: Model) -> Ending:
    result = repair(document, query, policy, model, MemoryLedger())
    return Ending(result.outcome is Outcome.RELEASED, result.document, result.usage)


def noise(scale: float, seed: int) -> Noise:
    """Only the rate of invented findings comes from a measurement. The others are assumed, hence the sweep."""
    invents = 1 - (1 - SOUND_BUT_FAILED) ** (1 / 4)
    rates = {"invents": invents, "misses": 0.2, "garbles": 0.15, "botches": 0.15, "strays": 0.15}
    return Noise(**{name: scale * rate for name, rate in rates.items()}, seed=seed)


def run(arm: Arm, rows: Sequence[Row], noise: Noise, latency: float = 0) -> Tally:
    policy = Policy()
    with simulating(noise, Conditions(latency)) as simulator:
        endpoint = Endpoint.model_validate({"url": simulator.url, "model": "simulated"})
        lineup = lineup_of(ModelPolicy(endpoints={"default": endpoint}))
        assert lineup
        with closing(Client(lineup)) as client, ThreadPoolExecutor(len(rows) if latency else 4) as pool:

            def timed(row: Row) -> tuple[Ending, float]:
                started = time.monotonic()
                return arm(row["document"], row["query"], policy, client), time.monotonic() - started

            endings, seconds = zip(*pool.map(timed, rows), strict=True)
    return Tally(
        documents=len(rows),
        released=sum(each.released for each in endings),
        falsely_released=sum(each.released and bool(faults_in(each.document)) for each in endings),
        sound_edited=sum(r["sound"] and r["document"] != each.document for r, each in zip(rows, endings, strict=True)),
        calls=statistics.fmean(each.usage.calls for each in endings),
        tokens=statistics.fmean(each.usage.tokens for each in endings),
        seconds=statistics.fmean(seconds),
        prefix_share=simulator.counts.prefix_tokens / simulator.counts.input_tokens,
    )


def with_three_faults(count: int, visible: int) -> list[Row]:
    dice = random.Random(visible)
    kinds = [MEANING] * (3 - visible) + [VISIBLE] * visible
    bases = enumerate(islice(cycle(LARGE_BASES), count))
    return [row(number, str(number), base, with_faults(base, kinds, dice)) for number, base in bases]


def settings(sample: int, seed: int) -> Iterator[tuple[str, Sequence[Row], Noise]]:
    rows = evaluation_set()
    yield "evaluation set", rows, noise(1, seed)
    for scale in (0, 0.5, 1, 2):
        yield f"noise x {scale:g}", rows[:sample], noise(scale, seed)
    for visible in range(4):
        yield f"rules see {visible} of 3 faults", with_three_faults(sample // 2, visible), noise(1, seed)


def line(name: str, ours: Tally, theirs: Tally) -> str:
    cells = [
        f"{ours.calls:.1f} / {theirs.calls:.1f} = {ours.calls / theirs.calls:.2f}",
        f"{ours.tokens:,.0f} / {theirs.tokens:,.0f} = {ours.tokens / theirs.tokens:.2f}",
        f"{ours.released} / {theirs.released}",
        f"{ours.falsely_released} / {theirs.falsely_released}",
        f"{ours.sound_edited} / {theirs.sound_edited}",
        f"{ours.prefix_share:.0%} / {theirs.prefix_share:.0%}",
    ]
    return f"| {name} | {ours.documents} | {' | '.join(cells)} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sample", type=int, default=30, help="documents for each noise; half as many for each share")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    print("Simulated. Each cell is judgefix / baseline; calls and tokens are for one document.\n")
    print("| setting | documents | calls | tokens | released | falsely | sound but edited | prefix seen |")
    print("|-|-|-|-|-|-|-|-|")
    with ProcessPoolExecutor() as pool:

        def both(rows: Sequence[Row], noisy: Noise, latency: float = 0) -> Iterator[Tally]:
            return pool.map(partial(run, rows=rows, noise=noisy, latency=latency), (judgefix, baseline.repair))

        started = [(name, both(rows, noisy)) for name, rows, noisy in settings(options.sample, options.seed)]
        for name, tallies in started:
            print(line(name, *tallies), flush=True)
        ours, theirs = both(evaluation_set()[: options.sample], noise(1, options.seed), LATENCY)
    times = f"{ours.seconds:.1f} s / {theirs.seconds:.1f} s = {ours.seconds / theirs.seconds:.2f}"
    print(f"\nWall time for one document, over {ours.documents} at {LATENCY:g} s a call: {times}")


if __name__ == "__main__":
    main()
