"""The algorithms of the bundled paper. The choices that the paper tunes are evaluated from its audited formulas."""

from __future__ import annotations

from typing import Literal

from numeric.quadratic.arguments import count, magnitude
from numeric.quadratic.bandit import explore_then_commit
from numeric.quadratic.chains import MarkovChain
from numeric.quadratic.estimator import descend, fit
from numeric.quadratic.modules import ModuleNetwork, fit_modules, fit_parser
from numeric.quadratic.network import Fit, align, predict
from numeric.quadratic.transfer import fit_near, transfer
from symbolic.errors import InputError

__all__ = [
    "Fit",
    "MarkovChain",
    "ModuleNetwork",
    "align",
    "descend",
    "exploration_rounds",
    "explore_then_commit",
    "fit",
    "fit_modules",
    "fit_near",
    "fit_parser",
    "predict",
    "transfer",
    "transfer_radius",
]


def exploration_rounds(
    *,
    d: int,
    T: int,
    M_gap: float,
    xi_max: float,
    phi_max: float = 1.0,
    rule: Literal["printed", "repaired", "fast"] = "fast",
) -> int:
    """The m of Algorithm 1, at most T: `paper.m`, `paper.m_repaired`, or `paper.m_fast`, which is of order sqrt(T)."""
    from bounds.paper import definitions

    name = _chosen(rule, printed="m", repaired="m_repaired", fast="m_fast")
    T = count("T", T)
    point = {"d": count("d", d, least=2), "T": T, "xi_max": magnitude("xi_max", xi_max)}
    point |= _positive(M_gap=M_gap, phi_max=phi_max)
    return min(T, int(definitions[name].evaluate(point, digits=len(str(T)) + 1)))


def transfer_radius(
    *,
    B: float,
    sigma0: float,
    alpha: float,
    d: int,
    n_p: int,
    delta: float,
    x_max: float,
    xi_max: float,
    phi_max: float = 1.0,
    rule: Literal["printed", "repaired"] = "repaired",
) -> float:
    """The radius of Section 5: `paper.B_hat` or `paper.B_hat_repaired`."""
    from bounds.paper import definitions

    name = _chosen(rule, printed="B_hat", repaired="B_hat_repaired")
    point = _positive(sigma0=sigma0, alpha=alpha, delta=delta, x_max=x_max, phi_max=phi_max)
    point |= {
        "B": magnitude("B", B),
        "xi_max": magnitude("xi_max", xi_max),
        "d": count("d", d),
        "n_p": count("n_p", n_p),
    }
    if point["delta"] >= 1:
        raise InputError(f"`delta`: expected a probability below 1, but found {delta!r}")
    return float(definitions[name].evaluate(point))


def _chosen(rule: str, **names: str) -> str:
    if not isinstance(rule, str) or rule not in names:
        raise InputError(f"`rule`: expected one of {', '.join(map(repr, names))}, but found {rule!r}")
    return names[rule]


def _positive(**values: float) -> dict[str, float]:
    point = {name: magnitude(name, value) for name, value in values.items()}
    for name, value in point.items():
        if not value:
            raise InputError(f"`{name}`: expected a number above 0, but found 0")
    return point
