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
from bounds.library import BANDIT_TRANSFER, IDENTIFICATION, PAPER
from symbolic import claims
from symbolic.algebra import to_sympy
from symbolic.terms import Term
from symbolic.text import read_file

# Each public name, with the file and the name of its `let`.
_SOURCES = {
    **{
        name: (IDENTIFICATION, name)
        for name in (
            *("alpha_uniform", "ell_max", "epsilon", "K", "K_repaired", "error_bound", "error_bound_repaired"),
            *("epsilon_f", "epsilon_f_repaired", "module_bound", "module_bound_repaired"),
            *("error_bound_fast", "n_fast", "shift_cost", "shift_cost_repaired"),
        )
    },
    **{
        name: (BANDIT_TRANSFER, name)
        for name in (
            *("m_repaired", "C0", "C0_repaired", "C1", "C1_repaired", "regret_bound", "regret_bound_repaired"),
            *("epsilon_p", "epsilon_p_repaired", "epsilon_g", "epsilon_g_repaired"),
            *("transfer_bound", "transfer_bound_repaired", "m_fast", "regret_bound_fast"),
        )
    },
    "alpha": (BANDIT_TRANSFER, "alpha_printed"),
    "alpha_repaired": (BANDIT_TRANSFER, "alpha_true"),
    "m": (BANDIT_TRANSFER, "m26"),
    "B_hat": (BANDIT_TRANSFER, "radius"),
    "B_hat_repaired": (BANDIT_TRANSFER, "radius_repaired"),
}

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
    """One declaration for each variable, so that bounds from the two files share their symbols.

    The later file's is taken: it lets the noise bound `xi_max` be 0, and the files agree on every other sign.
    """
    declared: dict[Term, claims.Variable] = {}
    for let in _LETS.values():
        declared.update({variable.term: variable for variable in let.variables})
    return tuple(declared.values())


class _Bound(Definition):
    @property
    def sympy(self) -> Any:
        return to_sympy(self._definition.term, _VARIABLES)


_DOCUMENTS = {file: read_file(file) for file in PAPER}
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
