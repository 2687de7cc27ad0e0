"""What is worked out from each sketch's ink.

To add a derivation, write `schema/derived/NAME.sql`, and a module NAME here whose `DERIVATION` is a `Derivation`.
"""

from importlib import import_module
from pkgutil import iter_modules

from sketchsql.store.derived.derivation import ROUND, Derivation, computed
from sketchsql.store.drivers.base import Row

__all__ = ["DERIVATIONS", "ROUND", "Derivation", "Row", "computed"]

_MODULES = [import_module(f"{__name__}.{module.name}") for module in iter_modules(__path__)]
DERIVATIONS: list[Derivation] = [module.DERIVATION for module in _MODULES if hasattr(module, "DERIVATION")]
