"""Every relation of a paper, with the part that it plays there: a claim, an assumption or a definition."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field

from bounds.scanning.descriptions import described, reservation
from symbolic.claims import Position
from symbolic.errors import InputError
from symbolic.latex.reading import commands
from symbolic.latex.reading.conventions import Usage
from symbolic.latex.reading.formulas import Condition, FormulaReader, Link, is_range
from symbolic.latex.reading.nodes import latex_of
from symbolic.latex.reading.statements import Chain
from symbolic.latex.reading.trees import tree_of
from symbolic.latex.reading.vocabulary import Vocabulary
from symbolic.latex.source.documents import Formula, Manuscript
from symbolic.latex.source.tokens import FAULT, joined

CLAIM, ASSUMPTION, DEFINITION = "claim", "assumption", "definition"
_SIGNS = {*commands.RELATIONS, *commands.commands("lesssim gtrsim approx simeq ll gg asymp")}
_FIRMLY = (
    r"let(?! us)|let us (?:assume|suppose|set|choose|take|define|fix)|suppos\w+|assum\w+|if|iff|unless|whether|when"
    r"|whenever|where|choos\w+|set|setting|fix|pick\w*|provided|until|while|satisf\w+|such that|s\.t|as long as|event"
    r"|defin\w+|denot\w+|solv\w+|constraint\w*|probability that|contradiction"
)
_LOOSELY = (
    r"with|given|choice of|take|taking|put|putting|once|case|for|at|writ(?:e|ing)|substitut\w+|plug\w*|condition\w*"
    r"|requir\w+|need|want|either|otherwise|equation|say|e\.g"
)
_SUPPOSING = re.compile(rf"\b(?:(?P<firmly>{_FIRMLY})|{_LOOSELY})\b", re.I)
NOT_SUPPOSED, PERHAPS_SUPPOSED, SUPPOSED = range(3)
_INFERRING = (
    r"then|have|has|get|gets|gives?|obtain\w*|hence|thus|therefore|so(?! that)|impl\w+|follow\w*|yields?|shows?"
)
_CONCLUDING = re.compile(
    rf"\b({_INFERRING}|conclude|since|because|know|note|notice|observe|recall|fact|bound|inequality|identity|using|use"
    r"|holds?|can write|see|find|prove)\b",
    re.I,
)
_INFERENCE = re.compile(rf"\b({_INFERRING}|conclude)( that)?[ ,]*$", re.I)
_SENTENCE_END = re.compile(r"(?<!e\.g)(?<!i\.e)(?<!s\.t)(?<!\bEq)[.?!]\s+(?=[A-Z]|$)|\n")
_PRESCRIBING = (
    "definition",
    "assumption",
    "algorithm",
    "algorithmic",
    "notation",
    "condition",
    "hypothesis",
    "tabular",
)
_LONGEST_SENTENCE, _LONGEST_PARAGRAPH = 400, 1000


@dataclass(eq=False)
class Relation:
    """One link of a formula. It has a `link` unless the formula cannot be taken apart.

    `conditions` are those written in the formula, and `has_unread_condition` says that there are more.
    `reservation` has the words near it that limit or deny it.
    """

    formula: Formula
    position: Position
    latex: str
    role: str
    link: Link | None = None
    reason: str = ""
    conditions: tuple[Condition, ...] = ()
    has_unread_condition: bool = False
    reservation: str = ""
    in_base_two: str = ""  # Its reading if `\log` is binary, where that differs.


@dataclass(eq=False)
class Passage:
    """A formula, with its relations and what it supposes. Two in one `sentence` or `paragraph` have the same number."""

    formula: Formula
    sentence: int
    paragraph: int
    relations: list[Relation] = field(default_factory=list)
    supposed: list[Condition] = field(default_factory=list)

    @property
    def has_claim(self) -> bool:
        return any(relation.role == CLAIM for relation in self.relations)


def passages_of(manuscript: Manuscript, vocabulary: Vocabulary) -> list[Passage]:
    _learn_usage(manuscript, vocabulary)
    passages, words, sentence, paragraph, ended = list[Passage](), "", 0, 0, False
    sentences, so_far = dict[int, str](), [""]  # The words of each sentence, and of a paragraph up to each formula.
    for formula in manuscript.formulas:
        *earlier, last = _SENTENCE_END.split(formula.before)
        if earlier or ended:
            words, sentence = "", sentence + 1
        paragraph += "\n" in formula.before
        words = f"{words}{last}"[-_LONGEST_SENTENCE:]
        so_far.append(f"{so_far[-1]} $ {formula.before}".rpartition("\n")[2][-_LONGEST_PARAGRAPH:])
        passages.append(Passage(formula, sentence, paragraph))
        _read(passages[-1], words, vocabulary)
        # A limit in the formula is sharper than one in words, and that is sharper than a bare set of numbers.
        passages[-1].supposed += described(formula, words, vocabulary)
        passages[-1].supposed.sort(key=lambda condition: not condition.formulas)
        words, ended = f"{words} $ ", joined(formula.tokens[-2:]).endswith(".")
        sentences[sentence] = words + ("" if ended else _SENTENCE_END.split(formula.after.lstrip("\n"))[0])
    for passage, before in zip(passages, so_far[1:], strict=True):
        for relation in passage.relations:
            relation.reservation = reservation(sentences[passage.sentence], before)
    return passages


def _learn_usage(manuscript: Manuscript, vocabulary: Vocabulary) -> None:
    for formula in manuscript.formulas:
        with suppress(InputError):
            vocabulary.functions |= Usage(tree_of(formula.tokens), vocabulary).functions


def _supposing(formula: Formula, words: str) -> int:
    """By the last word of either kind in its sentence."""
    if any(block.title in _PRESCRIBING for block in formula.block.outwards()):
        return SUPPOSED
    supposing, concluding = ([*pattern.finditer(words)][-1:] for pattern in (_SUPPOSING, _CONCLUDING))
    if not supposing or (concluding and concluding[0].start() > supposing[0].start()):
        return NOT_SUPPOSED
    [word], between = supposing, words[supposing[0].end() :]
    if "$" in between and not between.rstrip().endswith("and"):
        # In `if $a$, $b$` the second is the conclusion, and a display after an opening phrase mostly is.
        is_listing = word[0].lower() in ("let", "where", "set") or not between.rstrip().endswith((",", ":"))
        return PERHAPS_SUPPOSED if is_listing and not formula.is_display else NOT_SUPPOSED
    return SUPPOSED if word["firmly"] and len(between.split()) < 12 else PERHAPS_SUPPOSED


def _read(passage: Passage, words: str, vocabulary: Vocabulary) -> None:
    formula = passage.formula
    supposing = _supposing(formula, words)
    signs = [it for it in formula.tokens if commands.ALIASES.get(it.text, it.text) in _SIGNS]
    if not signs and not any(it.text in (r"\in", "∈") or it.text.startswith(FAULT) for it in formula.tokens):
        return
    try:
        reader = FormulaReader(formula.tokens, vocabulary)
        chains = reader.chains()
    except InputError as error:
        start = next(iter(signs), formula.start)
        position = Position(start.file, error.position.line if error.position else start.line)
        role = ASSUMPTION if supposing == SUPPOSED and signs else CLAIM
        passage.relations.append(Relation(formula, position, joined(formula.tokens), role, reason=error.message))
        return
    is_inferred = bool(_INFERENCE.search(words))

    def is_inline_range(chain: Chain) -> bool:
        """After `then`, a bound by other symbols is what the sentence claims."""
        has_others = is_inferred and any(len(link.quantities) > 1 for link in reader.links(chain) if link.sign)
        return is_range(chain) and not formula.is_display and not has_others

    degrees = [SUPPOSED if it.role != "claim" else max(supposing, is_inline_range(it)) for it in chains]
    found = [_condition(reader, chain) if it else None for chain, it in zip(chains, degrees, strict=True)]
    has_alternatives = any(chain.joint == "or" for chain in chains)
    own = tuple(it for chain, it in zip(chains, found, strict=True) if it and chain.role != "claim")
    is_unread = has_alternatives or any(
        not it and chain.role != "claim" for chain, it in zip(chains, found, strict=True)
    )
    passage.supposed = [
        it for chain, it in zip(chains, found, strict=True) if it and not has_alternatives and it not in own
    ]
    has_log = any(token.text == r"\log" for token in formula.tokens)
    binary = FormulaReader(formula.tokens, vocabulary, "log2") if has_log else None
    for chain, supposed, condition in zip(chains, degrees, found, strict=True):
        for relation in _relations(formula, reader, chain, binary, supposed):
            relation.conditions, relation.has_unread_condition = own, is_unread
            if not (condition and relation.reason):  # As `a, b > 0` is no link, but is read as a condition.
                passage.relations.append(relation)


def _condition(reader: FormulaReader, chain: Chain) -> Condition | None:
    with suppress(InputError):
        return reader.condition(chain)
    return None


def _relations(
    formula: Formula, reader: FormulaReader, chain: Chain, binary: FormulaReader | None, supposing: int
) -> Iterator[Relation]:
    links = list(reader.links(chain))
    others = list(binary.links(chain)) if binary else links
    for place, (link, other, sign) in enumerate(zip(links, others, chain.relations, strict=True)):
        if sign.kind not in _SIGNS:
            continue
        is_naming = sign.kind == "=" and _names(link, is_first=place == 0, is_last=place == len(links) - 1)
        # After a loose word, and further along a chain, only a limit on one symbol is taken to be assumed.
        is_limit = bounds_a_symbol(link) and sign.kind in commands.RELATIONS
        is_supposed = supposing and (is_limit or (supposing == SUPPOSED and not place))
        role = DEFINITION if link.is_defining or is_naming else ASSUMPTION if is_supposed else CLAIM
        latex = f"{link.left.latex} {latex_of([sign])} {link.right.latex}".strip()
        reason = link.refusal.message if link.refusal else ""
        in_base_two = other.text if not reason and other.text != link.text else ""
        yield Relation(
            formula, Position(link.at.file, link.at.line), latex, role, link, reason, in_base_two=in_base_two
        )


def bounds_a_symbol(link: Link) -> bool:
    """Such a relation says something new of that symbol, which only the argument around it can bear out."""
    return _names(link, is_first=True, is_last=True)


def _names(link: Link, *, is_first: bool, is_last: bool) -> bool:
    """Whether it gives the value of one quantity in terms of others, which nothing in the formula can contradict."""
    sides = [(link.left, link.right)] * is_first + [(link.right, link.left)] * is_last
    return any(one.is_symbol and one.quantities[0] not in other.quantities for one, other in sides)
