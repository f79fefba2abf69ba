"""The rules, one subpackage for each domain. A rule is registered by being in one of their modules."""

from collections.abc import Mapping
from importlib import import_module
from pkgutil import walk_packages

from domains.rules.rule import REGISTRY, Rule

for _module in walk_packages(__path__, f"{__name__}."):
    import_module(_module.name)

RULES: Mapping[str, Rule] = REGISTRY
__all__ = ["RULES", "Rule"]
