"""The repair of one document: a function of the document, the query, a policy and a model's answers."""

from collections import Counter

from domains.checking import Checked, check
from domains.document import Unreadable, version
from domains.findings import Domain
from workers.models.calls import Model
from workers.models.ledger import Ledger, Recorder, spent
from workers.repair.asking import Asker
from workers.repair.diffs import diff_of
from workers.repair.endings import RELEASED, Ending, Stopped, unresolved, without_a_model
from workers.repair.events import Ended, GaveUp, PassBegan, Stage, StageEnded, Started, noted
from workers.repair.fix import Fixers
from workers.repair.identity import hashes_of
from workers.repair.judges import JUDGES, Judges
from workers.repair.policy import Policy
from workers.repair.progress import Progress
from workers.repair.receipts import receipts
from workers.repair.result import Cause, Outcome, Result
from workers.repair.trial import Trial


class Loop:
    def __init__(self, asker: Asker, entry: Checked) -> None:
        self.asker = asker
        self.progress = Progress(asker, entry)
        self.judges = Judges(asker, self.progress)
        self.fixers = Fixers(asker, self.progress)
        self.trial = Trial(asker)
        budget = asker.policy.budget
        self.passes: Counter[Stage] = Counter()
        self.allowed = {
            Stage.REGULAR: 1 + budget.regular_fallbacks,
            Stage.HARD: 1 + budget.hard_fallbacks,
            Stage.RELEASE: budget.release_fallbacks,
        }

    def run(self, has_model: bool) -> Ending:
        self.progress.take(self.progress.checked)  # A: mechanical fixes and the rules...
        if not has_model:
            return without_a_model(self.progress.checked)
        self.judges.take_first_votes()  # ...then the first vote.
        for stage in (Stage.REGULAR, Stage.HARD):  # B, then C.
            stuck = None
            while not stuck:
                if not self.progress.has_business_findings and self._release():  # D
                    return RELEASED
                stuck = self._pass(stage)
            self.asker.record(StageEnded(stage, stuck.cause))
        return unresolved(stuck.cause, stuck.explanation)

    def _pass(self, stage: Stage) -> GaveUp | None:
        """Route, visit the tables, visit the rest, and check the whole. Or say why this stage can do no more."""
        self.asker.stage = stage
        if self.passes[stage] == self.allowed[stage]:
            return GaveUp(stage, Cause.BUDGET_SPENT, "")
        self.passes[stage] += 1
        self.asker.record(PassBegan(stage, self.passes[stage], self.allowed[stage] - self.passes[stage]))
        start = self.progress.checked.version
        failures = self.fixers.visit({Domain.TABLES})
        failures += self.fixers.visit({Domain.DASHBOARDS, Domain.WORKFLOWS, Domain.PERMISSIONS})
        if self.progress.checked.version == start:
            return failures[0]
        self.judges.take_first_votes()
        return None

    def _release(self) -> bool:
        """Mend the format, run the design, and finish the ballots on the final bytes."""
        self.asker.stage = Stage.RELEASE
        while self.progress.findings and not self.progress.has_business_findings:
            start = self.progress.checked.version
            failures = self.fixers.visit({Domain.FORMAT})
            if self.progress.checked.version == start:
                raise Stopped(unresolved(failures[0].cause, failures[0].explanation))
            if self.progress.has_business_findings:  # Text that has become readable needs a business change.
                if (stuck := self._pass(Stage.RELEASE)) and stuck.cause is Cause.BUDGET_SPENT:
                    raise Stopped(unresolved(stuck.cause))
        return not self.progress.findings and self.judges.finish_ballots(self.trial.run(self.progress.checked))


def repair(document: str, query: str, policy: Policy, model: Model | None, ledger: Ledger) -> Result:
    """Answers that the ledger holds are not asked for again.

    To cancel, have the model raise an exception of your own. It passes through once the calls in flight are recorded.
    """
    asker = Asker(Recorder(model, ledger), policy)
    asker.record(Started(document, query, policy.for_the_record(), hashes_of(policy), has_model=model is not None))
    try:
        loop = Loop(asker, check(document, query, policy.house))
    except Unreadable as unreadable:
        ending = unresolved(Cause.NOTHING_READABLE, str(unreadable))
        asker.record(Ended(asker.stage, version(document), ending.outcome, ending.cause, ending.message, ()))
        return Result(ending.outcome, ending.cause, ending.message, document, waivers=policy.house.waivers)
    try:
        ending = loop.run(has_model=model is not None)
    except Stopped as stopped:
        ending = stopped.ending
    checked = loop.progress.checked
    asker.record(
        Ended(asker.stage, checked.version, ending.outcome, ending.cause, ending.message, noted(loop.progress.findings))
    )
    votes = [vote for domain in JUDGES for vote in loop.judges.votes(domain)]
    vouching = [vote for vote in votes if vote.passed and ending.outcome is Outcome.RELEASED]
    return Result(
        ending.outcome,
        ending.cause,
        ending.message,
        checked.text,
        spent(ledger.entries()),
        diff_of(document, checked.text),
        (*checked.findings, *loop.progress.open),
        tuple(passage.location for passage in checked.unread),
        checked.coverage.as_json(),
        tuple(receipts(checked, policy, vouching, loop.trial.results.get(checked.version, ()))),
        policy.house.waivers,
        (*checked.waived, *{each.identity: each for vote in votes for each in vote.waived}.values()),
    )
