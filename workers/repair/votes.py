"""One vote of one Judge: what it is asked, and what is made of its answer."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from domains.checking import Checked
from domains.findings import Domain, Finding, Severity, Subject
from prompts.answers import JudgeAnswer, Raised, Unusable, read_answer, schema_of
from prompts.wording import about, finding_line, unread_headings
from workers.models.calls import Answer, Role
from workers.repair.asking import Question
from workers.repair.policy import Policy
from workers.repair.quotes import Places

_MOST_LEADS = 20
_MOST_UNREAD = 40


@dataclass(frozen=True)
class Vote:
    findings: tuple[Finding, ...]
    waived: tuple[Finding, ...]
    served: tuple[tuple[str, Subject], ...]
    """Requirements by their ids, each with an object that serves it."""

    @property
    def passed(self) -> bool:
        return not self.findings


def leads_for(checked: Checked, domain: Domain) -> list[Finding]:
    return [each for each in checked.findings if each.severity is Severity.WARNING and each.domain is domain]


def vote_question(policy: Policy, checked: Checked, domain: Domain, evidence: Sequence[str]) -> Question[Vote]:
    prompts = policy.prompts
    text = about(
        prompts,
        checked,
        "judge",
        domain=domain.value,
        has_requirements=bool(checked.query or checked.outline.requirements or policy.house_requirements),
        unread=unread_headings(checked, domain)[:_MOST_UNREAD],
        leads=[finding_line(lead) for lead in leads_for(checked, domain)[:_MOST_LEADS]],
        waivers=[f"[{each.rule}] {each.object or 'everywhere'}" for each in policy.waivers],
        evidence=evidence,
    )
    read = partial(_read_vote, policy, Places(checked, prompts.house_requirements), domain)
    labels, ballot = {"domain": domain.value}, (checked.version, domain)
    return Question(Role.JUDGE, "judge", prompts.system, text, read, schema_of(JudgeAnswer), labels, ballot)


def _read_vote(policy: Policy, places: Places, domain: Domain, reply: Answer) -> Vote:
    answer = read_answer(reply.text, JudgeAnswer)
    raised = dict.fromkeys(_finding(each, policy.prompts.rubric(domain), places, domain) for each in answer.findings)
    waived = tuple(finding for finding in raised if any(waiver.covers(finding) for waiver in policy.house.waivers))
    served = tuple(
        (each.requirement, found.subject)
        for each in answer.served
        for name in each.objects
        for found in places.named(name, domain)[:1]
    )
    return Vote(tuple(finding for finding in raised if finding not in waived), waived, served)


def _finding(raised: Raised, rubric: Sequence[str], places: Places, domain: Domain) -> Finding:
    rule = raised.rubric.strip("`")
    if rule not in rubric:
        raise Unusable(f"{rule[:80]!r} is not in this domain's rubric, whose ids are {', '.join(rubric)}")
    if not (found := places.find(raised.object, raised.quote, domain, is_missing=rule.endswith("-missing"))):
        raise Unusable(f"the quote {raised.quote[:200]!r} is in neither the document nor a requirement")
    return Finding(rule, domain, Severity.ERROR, found.subject, found.location, raised.message)
