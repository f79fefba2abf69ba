"""The formula language: its functions, their arguments, and `CurrentValue`."""

from collections.abc import Iterator

from domains import platform
from domains.design import Design, Part, Place
from domains.expressions.functions import FUNCTIONS, OPERATORS, Function
from domains.expressions.functions.signatures import A_DATE
from domains.expressions.types import TEXT, Kind
from domains.findings import Domain, Severity
from domains.phrasing import a, quoted
from domains.rules.rule import Problem, noted, rule
from domains.rules.suggestions import Suggestions
from domains.source import Replace
from domains.terms import AllRows, Call, Constant, Get, Term, descend, inner
from domains.vocabulary import vocabulary

_INSTEAD = {
    "COUNT": "COUNTA",
    "BLANK": '"", or ISBLANK',
    "LOOKUP": "a lookup field, or FILTER",
    "VLOOKUP": "a lookup field, or FILTER",
    "COUNTIFS": "COUNTIF with &&",
    "SUMIFS": "FILTER and SUM",
    "DATEADD": "a date plus days, or EDATE",
    "DATETIME_DIFF": "DAYS or DATEDIF",
}
_PER_ELEMENT = ("FILTER", "MAP", "COUNTIF", "SUMIF")
_COMPARISONS = ("=", "!=", ">", ">=", "<", "<=")
_GUARDS = ("IF", "IFS", "IFERROR", "SWITCH")


def _example(expression: str) -> str:
    return f"- Remaining budget: formula; expression: `{expression}`"


@rule("unknown-function", wrong=_example("COUNT([Claims].[Amount])"), right=_example("COUNTA([Claims].[Amount])"))
def unknown_function(design: Design) -> Iterator[Problem]:
    """A function is not one of the formula language."""
    suggestions = Suggestions()
    formulas = {where.part.subject for where in design.expressions if where.place is Place.FORMULA}
    for name in design.undefined:
        written = name.name
        advice, mend = suggestions.offer(written, name.known) if name.what == "function" else ("", ())
        if name.what != "function" or not (mend or name.part.subject in formulas):
            continue  # Elsewhere no function is allowed, which another rule says.
        if meant := vocabulary().word("mistaken-functions", written.text):
            advice, mend = f" Write {meant}.", (Replace(written, meant),)
        elif written.text.upper() in _INSTEAD:
            advice = f" Use {_INSTEAD[written.text.upper()]}."
        yield Problem(name.part, f"There is no function {written.text}.{advice}", mend=mend)


@rule(
    "wrong-arity",
    Domain.TABLES,
    wrong=_example("ROUND([Budget] - [Spent])"),
    right=_example("ROUND([Budget] - [Spent], 0)"),
)
def wrong_arity(design: Design) -> Iterator[Problem]:
    """A function has too few or too many arguments. In `x.F(y)`, `x` is the first."""
    for part, call, function in _calls(design):
        if not function.accepts(count := len(call.arguments)):
            receiver = ", counting what it is chained to" if call.chained else ""
            yield Problem(part, f"The arguments of {call.name} number {count}{receiver}. Give it {function.arity}.")


@rule("argument-type", Domain.TABLES, wrong=_example('[Code] + " left"'), right=_example('[Code] & " left"'))
def argument_type(design: Design) -> Iterator[Problem]:
    """A function or operator is given a value of the wrong type.

    Text is joined with `&`, and becomes a number only through VALUE. A date plus or minus a number is a date, and a
    date minus a date a duration. DATEDIF's unit is "D", "M" or "Y".
    """
    for part, call, function in _calls(design):
        if function.accepts(len(call.arguments)) and (advice := _misfit(call, function) or _mismatch(call)):
            yield Problem(part, f"{quoted(call.source)}: {advice}")


@rule(
    "current-value",
    Domain.TABLES,
    wrong=_example("CurrentValue.[Budget] - [Spent]"),
    right=_example("[Budget] - [Claims].[Amount].SUMIF(CurrentValue > 0)"),
)
def current_value(design: Design) -> Iterator[Problem]:
    """`CurrentValue` stands outside the second argument of FILTER, MAP, COUNTIF and SUMIF, or one of them inside it.

    Chaining them is fine. A plain `[F]` there is still the formula's own row.
    """
    yield from noted(design, "current-value")
    for part, call, _ in _calls(design):
        inside = descend(call.arguments[1]) if call.name in _PER_ELEMENT and len(call.arguments) == 2 else ()
        if nested := next((node for node in inside if isinstance(node, Call) and node.name in _PER_ELEMENT), None):
            yield Problem(
                part,
                f"{nested.name} cannot stand in the second argument of {call.name}. Move it to a field of its own.",
            )


@rule(
    "table-chain",
    Domain.TABLES,
    wrong=_example("SUM([Claims].FILTER(CurrentValue.[Amount] > 0))"),
    right=_example("SUM([Claims].FILTER(CurrentValue.[Amount] > 0).[Amount])"),
)
def table_chain(design: Design) -> Iterator[Problem]:
    """FILTER or SORTBY over a table is not chained as the platform needs.

    The chain ends in a column, `.[F]`; one that holds several values in a row is then flattened by `.LISTCOMBINE()`.
    SORTBY is only ever chained, and its key is a column of the same table.
    """
    for where in design.expressions:
        if where.place is Place.FORMULA and design.is_whole(where.part):
            for holder, term in (
                (None, where.root),
                *((node, each) for node in descend(where.root) for each in inner(node)),
            ):
                if isinstance(term, Call | Get) and (advice := _chain_fault(holder, term)):
                    yield Problem(where.part, f"{quoted(term.source)}: {advice}")


@rule(
    "unguarded-division",
    Domain.TABLES,
    severity=Severity.WARNING,
    wrong=_example("[Spent] / [Budget]"),
    right=_example("IF([Budget] = 0, 0, [Spent] / [Budget])"),
)
def unguarded_division(design: Design) -> Iterator[Problem]:
    """A formula divides by something that may be zero or empty, outside any IF or IFERROR."""
    guarded = {id(node) for _, call, _ in _calls(design) if call.name in _GUARDS for node in descend(call)}
    for part, call, _ in _calls(design):
        divisor = call.arguments[1] if call.name == "/" and id(call) not in guarded else None
        if divisor and not (isinstance(divisor, Constant) and divisor.value) and getattr(divisor, "name", "") != "MAX":
            yield Problem(
                part, f"{quoted(divisor.source)} may be zero or empty. Guard the division with IF or IFERROR."
            )


@rule(
    "doubtful-formula",
    Domain.TABLES,
    severity=Severity.WARNING,
    wrong=_example('IF(CONTAIN([Code], "X"), 0, [Budget])'),
    right=_example('IF(CONTAINTEXT([Code], "X"), 0, [Budget])'),
)
def doubtful_formula(design: Design) -> Iterator[Problem]:
    """A formula builds, but most likely does not do what was meant.

    CONTAIN tests a list for a member, and CONTAINTEXT text for a part. `=` on dates includes the time of day.
    """
    for part, call, _ in _calls(design):
        match call:
            case Call(name="CONTAIN", arguments=(Get() as text, *_)) if text.type == TEXT:
                yield Problem(part, f"CONTAIN tests a list. For a part of {quoted(text.source)}, use CONTAINTEXT.")
            case Call(name="=", arguments=(Get() as stamp, Call(name="TODAY"))) if stamp.field.type in platform.STAMPS:
                yield Problem(
                    part, f"{quoted(stamp.source)} has a time of day, so it never equals TODAY(). Compare TEXT of both."
                )


def _calls(design: Design) -> Iterator[tuple[Part, Call, Function]]:
    for where, call in design.every(Call):
        if where.place is Place.FORMULA and (function := FUNCTIONS.get(call.name) or OPERATORS.get(call.name)):
            yield where.part, call, function


def _misfit(call: Call, function: Function) -> str | None:
    for index, argument in enumerate(call.arguments):
        parameter = function.parameter(index, len(call.arguments))
        if not parameter.kinds or not argument.type.is_known or _ends_without_column(argument):
            continue
        # The platform converts text to a number, and either to a date, only where a value happens to spell one.
        wordy = argument.type.kind in (Kind.TEXT, Kind.OPTION) and not _may_convert(argument)
        undated = parameter is A_DATE and isinstance(argument, Get) and argument.type.kind is Kind.NUMBER
        if argument.type.kind not in parameter.kinds or ((wordy or undated) and call.name != "TODATE"):
            remedy = "Join text with &." if call.name == "+" and wordy else "Convert it, or use another field."
            return f"{quoted(argument.source)} is {a(argument.type.one())}, which {call.name} does not take. {remedy}"
    return None


def _may_convert(term: Term) -> bool:
    match term:
        case Constant(value=str(text)):
            return not text or text[0].isdecimal()
        case Get(field=field):
            return field.type == "auto number" or (bool(field.options) and all(map(str.isdecimal, field.options)))
        case _:
            return isinstance(term, Call) and term.name != "&"


def _mismatch(call: Call) -> str | None:
    kinds = tuple(argument.type.kind for argument in call.arguments)
    if (call.name, *kinds) in (("+", Kind.DATE, Kind.DATE), ("-", Kind.NUMBER, Kind.DATE)):
        return "a date takes a number of days, added or subtracted; only a date can be subtracted from a date."
    if call.name in _COMPARISONS:
        strict = {
            Kind.TEXT if argument.type.kind is Kind.OPTION else argument.type.kind
            for argument in call.arguments
            if not (argument.type.kind in (Kind.TEXT, Kind.OPTION) and _may_convert(argument))
        }
        if len(strict) == 2 and strict <= {Kind.TEXT, Kind.NUMBER, Kind.DATE}:
            return f"{a(kinds[0])} is compared with {a(kinds[1])}. Convert one of them."
    unit = call.arguments[2] if call.name == "DATEDIF" and len(kinds) == 3 else None
    if isinstance(unit, Constant) and str(unit.value).upper() not in ("D", "M", "Y"):
        return 'the unit is "D", "M" or "Y".'
    return None


def _table_behind(term: Term) -> str | None:
    """The table of a chain of FILTER and SORTBY that starts at one."""
    while isinstance(term, Call) and term.name in ("FILTER", "SORTBY") and term.arguments:
        term = term.arguments[0]
    return term.table if isinstance(term, AllRows) else None


def _ends_without_column(term: Term) -> bool:
    return isinstance(term, Call) and _table_behind(term) is not None


def _chain_fault(holder: object, term: Call | Get) -> str | None:
    if isinstance(term, Get):
        flattened = isinstance(holder, Call) and holder.name == "LISTCOMBINE"
        several = term.field.multiple and (term.field.type == "multi select" or term.field.item.value("multiple"))
        if several and _ends_without_column(term.base) and not flattened and not isinstance(holder, Get):
            return "each row holds several values. Add `.LISTCOMBINE()`."
        return None
    if term.name == "SORTBY" and len(term.arguments) > 1:
        key, table = term.arguments[1], term.arguments[0].type.table
        if not term.chained:
            return "SORTBY is only ever chained: `[T].SORTBY([T].[Key]).[F]`."
        if _table_behind(term) and not (isinstance(key, Get) and key.base.type.many and key.field.table == table):
            return f"the key is a column of the same table, `[{table}].[F]`."
    continued = isinstance(holder, Get) or (isinstance(holder, Call) and holder.name in ("FILTER", "SORTBY"))
    return "over a table it must end in a column. Add `.[F]`." if _ends_without_column(term) and not continued else None
