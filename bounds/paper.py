"""The bounds of the bundled paper as SymPy expressions: as printed, and with `_repaired` as corrected.

Those with `_fast` give faster rates, and are not in the paper.
Each is read from the `let` that the audited claims use. `symbols` holds their symbols by name, and `definitions`
holds each bound as a `bounds.Definition`, which evaluates it to confirmed digits.
`lemmas` holds the lemmas that the bounds rest on, each as a `bounds.Claim`.
"""

from __future__ import annotations

from functools import cache
from types import MappingProxyType
from typing import Any

from bounds.api import Claim, Definition
from bounds.library import PAPER
from symbolic import claims
from symbolic.algebra import to_sympy
from symbolic.terms import Term
from symbolic.text import read_file

# The public names, by the file that has their `let`.
_NAMES = {
    "notation": ("ell_max", "epsilon", "K", "K_repaired"),
    "appendix-C": ("alpha_uniform",),
    "section-3": ("error_bound", "error_bound_repaired", "error_bound_fast", "n_fast"),
    "appendix-D": (
        *("alpha", "alpha_repaired", "m", "m_repaired", "C0", "C0_repaired", "C1", "C1_repaired"),
        *("regret_bound", "regret_bound_repaired"),
    ),
    "section-4": ("m_fast", "regret_bound_fast"),
    "appendix-E": (
        *("epsilon_p", "epsilon_p_repaired", "B_hat", "B_hat_repaired", "epsilon_g", "epsilon_g_repaired"),
        *("transfer_bound", "transfer_bound_repaired"),
    ),
    "appendix-B": (
        *("epsilon_f", "epsilon_f_repaired", "module_bound", "module_bound_repaired"),
        *("shift_cost", "shift_cost_repaired"),
    ),
}
# The files keep these names for free variables, and have others for the paper's choices.
_CHOICES = {"alpha": "alpha_printed", "m": "m26", "B_hat": "radius", "B_hat_repaired": "radius_repaired"}
_SOURCES = {name: (file, _CHOICES.get(name, name)) for file, names in _NAMES.items() for name in names}

# Each public key, with the id of its claim.
_LEMMAS = {
    "alpha": "cube-curved",
    "K": "c2-model-lipschitz-repaired",
    "epsilon": "eq10-choice-repaired",
    "davis_kahan": "davis-kahan",
    "lemma_E3": "lemma-E.3",
    "total_variation": "chain-drift",
}

__all__ = ["definitions", "lemmas", "symbols"]
__all__ += sorted(_SOURCES)


def _read() -> dict[str, claims.Definition]:
    lets = {(file, let.name): let for file, document in _DOCUMENTS.items() for let in document.definitions}
    return {name: lets[source] for name, source in _SOURCES.items()}


def _shared_variables() -> tuple[claims.Variable, ...]:
    """One declaration for each variable, so that bounds from all the files share their symbols. They agree on signs."""
    declared: dict[Term, claims.Variable] = {}
    for let in _LETS.values():
        declared.update({variable.term: variable for variable in let.variables})
    return tuple(declared.values())


class _Bound(Definition):
    @property
    def sympy(self) -> Any:
        return to_sympy(self._definition.term, _VARIABLES)


_DOCUMENTS = {file.stem: read_file(file) for file in PAPER}
_CLAIMS = {claim.id: claim for document in _DOCUMENTS.values() for claim in document.claims}
_LETS = _read()
_VARIABLES = _shared_variables()
definitions: MappingProxyType[str, Definition] = MappingProxyType({name: _Bound(let) for name, let in _LETS.items()})
lemmas: MappingProxyType[str, Claim] = MappingProxyType({key: Claim(_CLAIMS[id_]) for key, id_ in _LEMMAS.items()})
symbols = MappingProxyType({variable.name: to_sympy(variable.term, [variable]) for variable in _VARIABLES})


@cache
def __getattr__(name: str) -> Any:
    if name not in definitions:
        raise AttributeError(f"module 'bounds.paper' has no attribute {name!r}")
    return definitions[name].sympy


def __dir__() -> list[str]:
    return __all__
