"""What the words beside a formula say: of its symbols, as "positive reals" does, or against it, as "for some" does."""

from __future__ import annotations

import re

from symbolic.errors import InputError
from symbolic.latex.reading.cursor import split
from symbolic.latex.reading.formulas import Condition, FormulaReader
from symbolic.latex.reading.vocabulary import Vocabulary
from symbolic.latex.source.documents import Formula

_SIGN = r"(?<![\w-])(?<!not )(?P<sign>positive|non-?negative)"
_NOUN = r"\b(?:(?P<whole>integer|natural number|whole number)|real(?: number| constant)?|number|constant|scalar)s?"
_KIND = rf"(?=\w)(?:{_SIGN} ?)?(?:{_NOUN})?"
_BEFORE = re.compile(rf"\b{_KIND} *$", re.I)
_AFTER = re.compile(
    rf" *(?:be|is|are) (?:an? |any |two |strictly )*{_KIND}(?= *(?:$|[.,;:\n]|(?:and|with|such)\b))", re.I
)
_FOR_LONG = re.compile(
    r"\b(?:(?:be|is|are) (?:an? )?(?:even|odd|prime|power|multiple|divisible)(?! (?:more|less|[a-z]+er)\b)"
    r"|contradiction|(?:sufficiently|suitably) (?:large|small)|(?:large|small|big) enough)\b",
    re.I,
)
_FOR_A_SENTENCE = re.compile(
    r"\b(?:for (?:some|large|small|even|odd|primes?)|there (?:exists?|is|are)|eventually|infinitely|either|not true"
    r"|not hold|cannot|false|fails?|wrong|hope|unlike|impossible)\b|(?<=\$)[ ,]+or(?= +\$)"
    r"|\b(?:as long as|provided|whenever|unless)(?: that)? +(?:\$ +)?(?:is|are|the)\b",
    re.I,
)


def reservation(sentence: str, paragraph: str) -> str:
    """The words, if any, which show that a formula is not claimed throughout its ranges. `$` stands for a formula."""
    found = _FOR_A_SENTENCE.search(sentence) or _FOR_LONG.search(sentence) or _FOR_LONG.search(paragraph)
    return " ".join(found[0].strip(" ,").replace("$", "...").split()) if found else ""


def described(formula: Formula, words: str, vocabulary: Vocabulary) -> list[Condition]:
    """`words` are those before it. Of `0 < k \\le n` they describe the middle, and else the first symbols."""
    found = (_BEFORE.search(words), _AFTER.match(formula.after))
    if (kind := next((it for it in found if it and (it["sign"] or it["whole"])), None)) is None:
        return []
    try:
        reader = FormulaReader(formula.tokens, vocabulary)
        sides = [side for chain in reader.chains()[:1] for side in chain.sides]
    except InputError:
        return []
    parts = split(sides[len(sides) == 3], ",") if sides else []
    symbols = tuple(it.quantities[0] for part in parts if part and (it := reader.side(part, part[0])).is_symbol)
    sign = ">" if (kind["sign"] or "").lower() == "positive" else ">="
    limits = tuple(f"{it.name} {sign} 0" for it in symbols if kind["sign"])
    return [Condition(limits, symbols, tuple(it.name for it in symbols if kind["whole"]))]
