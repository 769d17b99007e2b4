"""The LaTeX printer's output as MathML, which browsers typeset with no script."""

from __future__ import annotations

import re
from functools import lru_cache
from html import unescape
from xml.etree.ElementTree import Element, tostring

from latex2mathml.converter import convert_to_element
from markupsafe import Markup, escape

from symbolic.claims import Claim
from symbolic.latex.rows import TAB
from symbolic.latex.statements import statement_parts

_VERBATIM = re.compile(r"\\texttt\{((?:[^{}]|\{[^{}]*\})*)\}")
_OPERATOR_NAME = re.compile(r"[a-z]{2,}|KL|Unif")


@lru_cache(maxsize=4096)
def mathml(latex: str, is_display: bool = False) -> Markup:
    latex = re.sub(r"\\colon(?![a-z])", ":", _plain_names(latex))
    latex = re.sub(r"\\mathrm\{([A-Za-z0-9]{2,})\}", r"\\text{\1}", latex)
    latex = latex.replace(r"\mathbf{1}", "𝟏")
    root = convert_to_element(latex)
    root.attrib = {"displaystyle": "true"} if is_display else {}
    for element in root.iter():
        # The converter leaves entities in its text. Serialising escapes all of it again.
        element.text = element.text and unescape(element.text)
        _mend(element)
    return Markup(tostring(root, encoding="unicode", short_empty_elements=False))


def _plain_names(latex: str) -> str:
    return _VERBATIM.sub(lambda name: r"\texttt{" + re.sub(r"[\\${}]", "", name[1]) + "}", latex)


def _mend(element: Element) -> None:
    """Where a browser's spacing and stretching differ from TeX's."""
    text = element.text or ""
    if element.tag in ("mi", "mo") and _OPERATOR_NAME.fullmatch(text):
        element.tag, element.attrib = "mo", {"lspace": "0.1em", "rspace": "0.12em"}
    elif text in ("⟺", "⟹"):
        element.tag, element.attrib = "mo", {"lspace": "0.4em", "rspace": "0.4em", "stretchy": "false"}
    elif text == "~":
        element.tag, element.text = "mo", "∼"
    elif element.tag == "mo" and text == "/":
        element.attrib = {"lspace": "0", "rspace": "0", "stretchy": "false"}
    elif text and text in "‖|⌊⌋⌈⌉⟨⟩{}()[]" and element.get("stretchy") != "true" and "minsize" not in element.attrib:
        element.tag, element.attrib = "mo", {"lspace": "0", "rspace": "0", "stretchy": "false"}
    elif element.tag == "mi" and len(text) == 1 and "Α" <= text <= "Ω":
        element.set("mathvariant", "normal")


def statement(claim: Claim) -> Markup:
    return Markup(" ").join(
        _sentence(part) if isinstance(part, str) else _display(part) for part in statement_parts(claim)
    )


def _sentence(text: str) -> Markup:
    pieces = _plain_names(text).split("$")
    return Markup().join(mathml(piece) if place % 2 else escape(piece) for place, piece in enumerate(pieces))


def _display(rows: list[str]) -> Markup:
    cells = (cell.strip() for row in rows for cell in row.partition(TAB)[::2])
    spans = (Markup("<span>{}</span>").format(mathml(cell, True) if cell else "") for cell in cells)
    return Markup('<div class="display">{}</div>').format(Markup().join(spans))
