"""Short claims that show what each part of the reduction is for, each beside a false one that is nearly the same."""

import pytest

from symbolic.text import read

STEPS = 600
STEPS_WHEN_FALSE = 40
DECLARATIONS = """
var d, n : int >= 1
var A, B : matrix[d, d]
var S, T : symmetric[d]
var P : psd[d]
var Q : orthogonal[d]
var x, y : vector[d]
var p : distribution[d]
var c : real > 0
var a(t in 0..n) : real
"""

# A true claim with its statements separated by semicolons, and a replacement that makes it false.
# Any proof passes, also one by another part.
GALLERY = {
    "normal-bilinear": ("show norm(x + y)^2 + norm(x - y)^2 = 2*norm(x)^2 + 2*norm(y)^2", "x - y", "x + y"),
    "normal-cyclic": ("show trace(A*B*S) = trace(S*A*B)", "S*A*B", "S*B*A"),
    "normal-transpose": ("show inner(x, S*y) = inner(S*x, y)", "S", "A"),
    "words-orthogonal": ("show norm(Q*x) = norm(x)", "Q", "S"),
    "words-hypothesis": ("assume S*S = S; show inner(S*x, x - S*x) = 0", "S", "A"),
    "words-inverse": ("assume det(A) != 0 and A*x = y; show x = inverse(A)*y", "inverse(A)", "inverse(transpose(A))"),
    "words-root": ("show norm(sqrtm(P)*x)^2 = inner(x, P*x)", "^2", ""),
    "words-whitening": ("assume det(P) > 0; show norm(inverse(sqrtm(P))*x)^2 = inner(x, inverse(P)*x)", "^2", ""),
    "logic-denied-or": ("assume not (det(A) != 0 or trace(A) > 1); show det(A) + trace(A) <= 1", " or ", " and "),
    "monotone-power": ("assume op(A) <= c and n >= 2; show norm(A^n*x) <= c^n*norm(x)", "c^n", "c"),
    "squares-components": (
        "var z : vector[d]; assume norm(x) = 1 and norm(y) = 1 and inner(x, y) = 0; "
        "show inner(z, x)^2 + inner(z, y)^2 <= norm(z)^2",
        " and inner(x, y) = 0",
        "",
    ),
    "squares-root": (
        "show 2*sqrt(c)*norm(inverse(transpose(A)*A + c*identity(d))*transpose(A)*x) <= norm(x)",
        "2*",
        "3*",
    ),
    "saturation-sides": ("assume op(A) <= 1/2 and x = A*x + y; show norm(x) <= 2*norm(y)", "2*norm", "norm"),
    "saturation-chain": ("show norm(A*B*x) <= op(A)*fro(B)*norm(x)", "op(A)", "op(B)"),
    "saturation-spectrum": ("show eig(S + T, 1) <= eig(S, 1) + op(T)", "op(T)", "eig(T, d)"),
    "products-bounds": ("assume norm(x) <= c and op(A) <= 2; show inner(x, A*x) <= 2*c^2", "2*c^2", "2*c"),
    "proposals-regrouped": ("show fro(A*S - B*S) <= fro(A - B)*op(S)", "fro(A - B)", "op(A - B)"),
    "rescaling-root": ("show l1(x) <= sqrt(d)*norm(x)", "sqrt(d)", "2"),
    "rescaling-squares": ("assume inner(x, y) >= 0; show norm(x) <= norm(x + c*y)", "x + c*y", "x - c*y"),
    "rescaling-denial": ("assume inner(x, A*x) > 0; show op(A) > 0", "A*x) > 0", "A*x) >= 0"),
    "squares-weighted": ("show 2*inner(x, P*y) <= c*inner(x, P*x) + inner(y, P*y)/c", "P", "S"),
    "squares-three": ("show norm(x + y + A*x)^2 <= 2*norm(x)^2 + 3*norm(y)^2 + 6*norm(A*x)^2", "6*", "5*"),
    "squares-hypothesis": (
        "assume norm(y) <= c*norm(x) and inner(x, y) >= norm(x)^2; show norm(x - y/c^2)^2 <= (1 - 1/c^2)*norm(x)^2",
        "1 - 1/c^2",
        "1 - 2/c^2",
    ),
    "squares-cyclic": ("show trace(Q*P) <= trace(P)", "P", "S"),
    "extremes-eigenvalue": ("show eig(transpose(Q)*S*Q, 1) <= eig(S, 1)", "Q", "A"),
    "extremes-symmetric": ("show op(P*inverse(P + c*identity(d))) <= 1", "<= 1", "<= c"),
    "factors-difference": (
        "assume norm(x) <= c and norm(y) <= c; show abs(inner(p, x)^2 - inner(p, y)^2) <= 2*c*norm(p)^2*norm(x - y)",
        "2*c*",
        "c*",
    ),
    "monotone-root": ("show fro(A + B) <= sqrt(d)*op(A) + fro(B)", "sqrt(d)", "1"),
    "monotone-logarithm": ("assume trace(P) <= c; show log(det(identity(d) + P)) <= d*log(1 + c/d)", "c/d", "c/d^2"),
    "pool-exchange": ("show abs(op(A) - op(B)) <= fro(A - B)", "op(A) - op(B)", "op(A) + op(B)"),
    "words-inverse-of-product": (
        "assume det(A) != 0 and det(B) != 0; show inverse(A*B) = inverse(B)*inverse(A)",
        "inverse(A*B)",
        "inverse(B*A)",
    ),
    "abstraction-logarithm": ("show log(1 + inner(x, P*x)) <= op(P)*norm(x)^2", "^2", "/2"),
    "goals-absolute": ("show abs(norm(x) - norm(y)) <= norm(x - y)", "norm(x - y)", "linf(x - y)"),
    "goals-or": ("assume norm(x + y) >= 2*c; show norm(x) >= c or norm(y) >= c", " or ", " and "),
    "goals-induction": ("assume for t in 1..n: a(t) <= a(t - 1) + c; show a(n) <= a(0) + n*c", "n*c", "c"),
    "lemmas-hypothesis": ("assume for z : vector[d]: inner(z, A*z) >= 0; show inner(x, A*x) >= 0", "A*x", "A*y"),
    "sums-termwise": ("assume for t in 1..n: a(t) <= c; show sum(a(t), t, 1, n) <= n*c", "t, 1, n", "t, 0, n"),
    "sums-entries": ("show sum(c*p[t], t, 1, d) = c", "p[t]", "x[t]"),
    "scripts-have": (
        "have square: norm(x - c*y)^2 >= 0; show 2*c*inner(x, y) <= norm(x)^2 + c^2*norm(y)^2",
        "2*c*",
        "3*c*",
    ),
}
each_claim = pytest.mark.parametrize(("text", "old", "new"), GALLERY.values(), ids=GALLERY)


def claim_of(text):
    return read(DECLARATIONS + "claim it\n  " + text.replace("; ", "\n  ")).claims[0]


@each_claim
def test_it_is_proved(text, old, new, is_proved):
    assert is_proved(claim_of(text), STEPS)


@each_claim
def test_its_false_neighbour_is_not(text, old, new, is_proved):
    assert not is_proved(claim_of(text.replace(old, new)), STEPS_WHEN_FALSE)
