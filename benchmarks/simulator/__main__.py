"""Serves the simulated model on loopback. GET /counts tells what it was sent."""

import argparse
import sys
import threading
from contextlib import suppress
from dataclasses import fields

from benchmarks.simulator.model import Noise
from benchmarks.simulator.provider import FAILURES, Conditions, simulating


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.simulator", description=__doc__)
    parser.add_argument("--port", type=int, required=True, help="0 takes a free one")
    parser.add_argument("--latency", type=float, default=0, metavar="SECONDS")
    parser.add_argument("--calls-per-second", type=float, metavar="N", help="past this, answer 429")
    parser.add_argument("--failure", choices=FAILURES)
    parser.add_argument("--failure-rate", type=float, default=1, metavar="CHANCE")
    parser.add_argument("--refuses-schemas", action="store_true", help="answer 400 to response_format")
    parser.add_argument("--seed", type=int, default=0)
    for rate in fields(Noise):
        if rate.metadata:
            parser.add_argument(f"--{rate.name}", type=float, default=0, metavar="CHANCE", help=rate.metadata["help"])
    options = vars(parser.parse_args())
    noise = Noise(**{each.name: options[each.name] for each in fields(Noise)})
    conditions = Conditions(**{each.name: options[each.name] for each in fields(Conditions)})
    try:
        with simulating(noise, conditions, options["port"]) as simulator, suppress(KeyboardInterrupt):
            print(simulator.url, flush=True)
            threading.Event().wait()
    except (OSError, OverflowError) as error:
        sys.exit(f"Cannot serve on port {options['port']}: {error}")


if __name__ == "__main__":
    main()
