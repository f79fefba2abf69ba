"""Every function and operator of the formula language: its name, arity, types and behaviour.

Rules read the signatures, and the trial build runs the behaviour.
"""

from collections.abc import Mapping

from domains.expressions.functions import dates, lists, logic, numbers, operators, patterns, text
from domains.expressions.functions.signatures import Function, Parameter

__all__ = ["FUNCTIONS", "OPERATORS", "Function", "Parameter"]

FUNCTIONS: Mapping[str, Function] = {
    function.name: function
    for family in (logic, numbers, text, patterns, dates, lists)
    for function in family.FUNCTIONS
}
OPERATORS: Mapping[str, Function] = {function.name: function for function in operators.OPERATORS}
