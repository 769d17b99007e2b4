"""Matching brackets and bars in a flat run of nodes, and attaching scripts to what they follow."""

from __future__ import annotations

import re
from dataclasses import replace

from symbolic.latex.reading import commands as known
from symbolic.latex.reading.nodes import BREAKS, MOST_NESTING, Node, refusal

_BEFORE_A_TERM = {"+", "-", "/", r"\cdot", r"\times", ",", *known.RELATIONS, *known.OPERATORS, *BREAKS}
FENCES = {"|": (r"\lvert", r"\rvert"), r"\|": (r"\lVert", r"\rVert"), "<": (r"\langle",) * 2, ">": (r"\rangle",) * 2}
EDGE = re.compile(r"\\(begin|end)\{(.*)\}")


def nested(flat: list[Node], depth: int) -> list[Node]:
    """With its brackets matched. An interval's may be of two kinds."""
    levels: list[tuple[Node | None, list[Node]]] = [(None, [])]
    for node in flat:
        if depth + len(levels) > MOST_NESTING:
            raise refusal(node, f"the formula is nested deeper than the limit of {MOST_NESTING}")
        node.parts = tuple(nested(part, depth + len(levels)) for part in node.parts)
        if node.kind in known.BRACKETS:
            levels.append((node, []))
        elif node.kind in known.BRACKETS.values():
            opener, inside = levels.pop()
            if opener is None:
                raise refusal(node, f"this `{node.kind}` closes nothing")
            is_interval = opener.kind in "([" and node.kind in ")]" and any(it.kind == "," for it in inside)
            if known.BRACKETS[opener.kind] != node.kind and not is_interval:
                raise refusal(opener, f"this `{opener.kind}` is never closed: `{node.kind}` comes first")
            has_cells = opener.kind == known.MATRIX or any(map(_is_edge, inside))
            inside = _finished([it for it in inside if it.kind not in BREAKS or has_cells])
            levels[-1][1].append(replace(opener, text=node.kind, parts=(inside,)))
        else:
            levels[-1][1].append(node)
    if opener := levels[-1][0]:
        raise refusal(opener, f"this `{opener.kind}` is never closed")
    return _finished(levels[0][1])


def _is_edge(node: Node) -> bool:
    return bool(EDGE.fullmatch(node.kind))


def _finished(nodes: list[Node]) -> list[Node]:
    doubled = _doubled(nodes)
    return _with_scripts(_with_bars(_with_bars(doubled, r"\|"), "|"))


def _doubled(nodes: list[Node]) -> list[Node]:
    """`||x||` is a norm, unless single bars show that these are absolute values, one inside another."""
    marks = "".join("|" if node.kind == "|" else "." for node in nodes)
    if "||" not in marks or "|" in marks.replace("||", ""):
        return nodes
    starts = {match.start() for match in re.finditer(r"\|\|", marks)}
    return [replace(it, kind=r"\|") if k in starts else it for k, it in enumerate(nodes) if k - 1 not in starts]


def _with_bars(nodes: list[Node], bar: str) -> list[Node]:
    """A bar opens where a term may start and none has ended. If one is left over, none is a bracket."""
    levels: list[tuple[Node | None, list[Node]]] = [(None, [])]
    for node in nodes:
        opener, inside = levels[-1]
        if node.kind != bar:
            inside.append(node)
        elif opener and inside and inside[-1].kind not in _BEFORE_A_TERM:
            levels.pop()
            levels[-1][1].append(replace(opener, kind=FENCES[bar][0], text=FENCES[bar][1], parts=(_finished(inside),)))
        elif len(levels) > MOST_NESTING:
            return nodes
        else:
            levels.append((node, []))
    return nodes if levels[1:] else levels[0][1]


def _with_scripts(nodes: list[Node]) -> list[Node]:
    found: list[Node] = []
    for node in nodes:
        if node.kind not in ("^", "_", "'"):
            found.append(node)
            continue
        if not found:
            raise refusal(node, f"this `{node.kind}` has nothing before it")
        base = found[-1]
        script = [Node(r"\prime", node.token)] if node.kind == "'" else _unwrapped(node.inside)
        if base.kind == "{" and len(base.inside) == 1 and (base.inside[0].above is None or node.kind == "_"):
            base = replace(base.inside[0], gap=base.gap) if base.inside[0].below is None or node.kind != "_" else base
        has_only_primes = all(it.kind == r"\prime" for it in base.above or ())
        if (base.below is not None) if node.kind == "_" else not has_only_primes:
            raise refusal(node, f"a symbol has two `{node.kind}` scripts")
        found[-1] = (
            replace(base, below=script) if node.kind == "_" else replace(base, above=(base.above or []) + script)
        )
        if not script:
            found[-1] = base
    return [replace(it.inside[0], gap=it.gap) if _is_lone_symbol(it) else _with_subscript_outside(it) for it in found]


def _with_subscript_outside(node: Node) -> Node:
    """`\\hat{x_i}` is `\\hat{x}_i`."""
    if node.kind not in known.ACCENTS or node.below or len(node.inside) != 1 or node.inside[0].above:
        return node
    return replace(node, parts=([node.inside[0].bare],), below=node.inside[0].below)


def _is_lone_symbol(node: Node) -> bool:
    return node.kind == "{" and node.is_bare and len(node.inside) == 1 and node.inside[0].above is None


def _unwrapped(nodes: list[Node]) -> list[Node]:
    return _unwrapped(nodes[0].inside) if len(nodes) == 1 and nodes[0].kind == "{" and nodes[0].is_bare else nodes
