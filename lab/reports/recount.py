"""The report of a recount."""

from lab.recount import Count, Disagreement, Recount
from lab.reports.parts import Report, Section, number, share


def report_of(recount: Recount) -> Report:
    headline = (
        f"Ballots: {recount.ballots:,}. Passed {recount.passed:,}, failed {recount.failed:,}, "
        f"undetermined {recount.undetermined:,}. Votes used: {recount.votes_used:,} of {recount.votes_recorded:,}."
    )
    disagreements = {"all": recount.disagreement, **recount.disagreement_by_domain}
    flips = [
        (each.case, each.domain, each.version[:12], "pass" if each.passes_now else "fail") for each in recount.flips
    ]
    sections = [
        Section(
            "Ways to count",
            ("stops early", "reuses first", "passed", "failed", "undetermined", "flipped", "calls", "saved"),
            [_counted(count) for count in recount.schemes],
            "Flipped is against a full count from the first vote. Calls are those of the decided ballots, and are "
            "saved against doing neither. Saved calls are not saved time: votes that stop early wait for each other.",
        ),
        Section(
            f"Decided otherwise than when they were cast: {len(flips):,}",
            ("case", "domain", "version", "now"),
            flips,
            "Votes from a CSV file are taken to have been cast under the default policy.",
        ),
        Section(
            "Votes on one version that disagree",
            ("domain", "ballots of 2 or more", "split", "share", "pairs that differ"),
            [(domain, *_disagreeing(each)) for domain, each in disagreements.items()],
        ),
    ]
    return Report(f"Recount: {recount.need} of {recount.votes} to pass", headline, "plain", [], sections)


def _counted(count: Count) -> list[str]:
    ways = ("yes" if way else "no" for way in (count.scheme.early_stopping, count.scheme.first_vote_reuse))
    figures = count.passed, count.failed, count.undetermined, count.flipped, count.calls, count.calls_saved
    return [*ways, *map(number, figures)]


def _disagreeing(each: Disagreement) -> list[str]:
    return [
        number(each.ballots),
        number(each.split),
        share(each.split, each.ballots),
        share(each.pairs_that_differ, each.pairs),
    ]
