"""From tokens to syntax trees, with a message for each way that this can fail."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from importlib.util import cache_from_source, source_hash
from io import BytesIO
from itertools import pairwise
from pathlib import Path
from typing import Any, TypeAlias

from lark import Lark, Token, UnexpectedToken
from lark import __version__ as lark_version
from lark.lexer import Lexer

from symbolic.errors import InputError, LimitError, did_you_mean
from symbolic.files import write_whole
from symbolic.text.limits import MAX_DEPTH
from symbolic.text.sorts import FUNCTIONS
from symbolic.text.source import Source
from symbolic.text.tokens import CLOSERS, OPENERS, describe_stray


@dataclass(eq=False)
class Tree:
    """A rule of the grammar, and every token and tree that it matched."""

    data: str
    children: list[Any]


Node: TypeAlias = Tree | Token

# Formulas and terms share their brackets, so one ladder parses both and `expressions` tells them apart.
# The parser shifts wherever it can, so the body of a `for` runs as far right as it can.
_GRAMMAR = """
?statement: VAR declaration                              -> var
          | OBTAIN declarations                          -> obtain
          | LET NAME [parameters] [STRING] EQUAL formula -> let
          | (CLAIM | FACT) ID [STRING]                   -> claim
          | IMPORT STRING                                -> import
          | ASSUME formula                               -> assume
          | SHOW formula                                 -> show
          | HAVE ID COLON formula                        -> have
          | USE ID [values] [FOR declarations] [WITH formula] -> use
          | SPEND ID [values] [FOR declarations]         -> spend
          | TRY value (COMMA value)*                     -> try
          | FIND NAME NAME                               -> find
          | INFORMAL STRING                              -> informal
          | NEEDS ID (COMMA ID)*                         -> needs
parameters: OPEN NAME (COMMA NAME)* CLOSE
values: OPEN (value (COMMA value)*)? CLOSE
value: NAME [parameters] EQUAL formula

declarations: declaration (COMMA declaration)*
declaration: heads COLON sort [range]  -> typed
           | heads IN sum [DOTS sum]   -> member
heads: head (COMMA head)*
head: NAME [OPEN declarations CLOSE] [STRING]
sort: NAME (OPEN_SQUARE sum (COMMA sum)* CLOSE_SQUARE)?
range: ORDER sum
     | IN (OPEN | OPEN_SQUARE) sum COMMA sum (CLOSE | CLOSE_SQUARE)

?formula: conjunction (OR conjunction)*
?conjunction: clause (AND clause)*
?clause: chain
       | NOT clause                                      -> not
       | FOR declarations [WITH formula] COLON formula   -> for
?chain: sum ((ORDER | EQUAL | UNEQUAL) sum)*
?sum: product (SIGN product)*
?product: signed (TIMES signed)*
?signed: SIGN signed | power
?power: atom (POWER signed)?
?atom: NUMBER
     | NAME
     | NAME OPEN argument (COMMA argument)* CLOSE        -> call
     | OPEN formula CLOSE                                -> group
     | OPEN_SQUARE sum (COMMA sum)* CLOSE_SQUARE         -> list
     | atom OPEN_SQUARE sum (COMMA sum)* CLOSE_SQUARE    -> entry
?argument: formula
         | NAME TILDE sum                                -> drawing
         | NAME IN sum                                   -> sample
function: NAME OPEN declarations CLOSE EQUAL formula

%declare VAR LET CLAIM FACT IMPORT ASSUME SHOW HAVE USE OBTAIN IN AND OR NOT FOR WITH NAME NUMBER ID STRING
%declare SPEND TRY FIND INFORMAL NEEDS
%declare SIGN TIMES POWER ORDER EQUAL UNEQUAL OPEN CLOSE OPEN_SQUARE CLOSE_SQUARE COMMA COLON DOTS TILDE
"""

UNDER_A_CLAIM = ("assume", "show", "have", "use", "spend", "obtain", "try", "find", "informal", "needs")
_STATEMENTS = ("var", "let", "claim", "fact", "import", *UNDER_A_CLAIM)
_KEYWORDS = (*_STATEMENTS, "in", "and", "or", "for", "with")
_AFTER = {"for": ("NAME",), "not": ("NAME", "NUMBER", "SIGN", *OPENERS)}
_DESCRIPTIONS = {
    **{word.upper(): f"`{word}`" for word in _STATEMENTS},
    "ID": "an id of letters, digits, `_`, `-` and `.`",
    "STRING": "a text in double quotes",
    "NAME": "a name",
    "TIMES": "an operator",
    "IN": "a range such as `> 0` or `in (0, 1]`",
    "EQUAL": "`=`",
    "OPEN": "`(`",
    "OPEN_SQUARE": "`[`",
    "COMMA": "`,`",
    "FOR": "`for`",
    "WITH": "`with`",
    "COLON": "`:`",
    "CLOSE": "`)`",
    "CLOSE_SQUARE": "`]`",
    "$END": "the end of the statement",
}


class _FedByHand(Lexer):
    """Lark wants a lexer, but `parse` hands it the tokens."""

    def __init__(self, configuration: object) -> None:
        pass

    def lex(self, *state: Any) -> Iterator[Token]:
        return iter(())


@cache
def _lark() -> Any:
    """Its tables take longer to build than an easy claim to prove, so they are kept with this module's bytecode."""
    options: dict[str, Any] = {"parser": "lalr", "lexer": _FedByHand, "tree_class": Tree}
    options["start"] = ["statement", "formula", "function"]
    key = source_hash(f"{_GRAMMAR}{options}".encode()).hex()
    kept = Path(cache_from_source(__file__)).with_name(f"grammar.{key}.lark-{lark_version}")
    with suppress(Exception), kept.open("rb") as file:
        return Lark.load(file)
    made = Lark(_GRAMMAR, **options)
    made.save(tables := BytesIO())
    with suppress(OSError, InputError):
        kept.parent.mkdir(exist_ok=True)
        write_whole(kept, tables.getvalue())
    return made


def _with_prefixes(source: Source, tokens: list[Token]) -> list[Token]:
    """`for` and `not` stand where a name can. They are keywords before an operand, unless the text declares them."""
    marked = list(tokens)
    for place, (token, following) in enumerate(pairwise(tokens)):
        if token.type == "NAME" and following.type in _AFTER.get(token, ()) and token not in source.claimed_words:
            marked[place] = token.update(type=token.upper())
    return marked


def _in_context(token: Token, parser: Any) -> Token:
    """A word is a keyword only where no name can stand, so that any name may be declared."""
    is_keyword = token.type == "NAME" and token in _KEYWORDS and "NAME" not in parser.choices()
    return token.update(type=token.upper()) if is_keyword else token


def parse(source: Source, tokens: list[Token], start: str) -> Any:
    """The tree of a `statement` or a `formula`. Every token is consumed, or the input is refused."""
    parser = _lark().parse_interactive("", start=start)
    tokens = _with_prefixes(source, tokens)
    last = tokens[-1] if tokens else Token("$END", "", end_line=1, end_column=1)
    end = Token("$END", "", line=last.end_line, column=last.end_column)
    brackets: list[Token] = []
    tree = None
    for place, token in enumerate([*tokens, end]):
        try:
            tree, is_expected = parser.feed_token(_in_context(token, parser)), True
        except UnexpectedToken:
            is_expected = False  # Raised here, the error would hold the parser, and Dask could not pickle it.
        if not is_expected:
            raise _syntax_error(source, tokens[:place], token, brackets, start)
        if token.type == "NUMBER" and _follows_thousands_comma(tokens, place):
            raise source.error(token, "expected a number without commas, such as `1000`")
        if token.type in OPENERS:
            brackets.append(token)
            if len(brackets) > MAX_DEPTH:
                raise source.error(token, f"brackets are nested deeper than the limit of {MAX_DEPTH}", LimitError)
        elif token.type in CLOSERS:
            brackets.pop()
    return tree


def first_token(node: Node) -> Token:
    while isinstance(node, Tree):
        node = node.children[0]
    return node


def descendants(root: Node) -> Iterator[Node]:
    pending = [root]
    while pending:
        yield (node := pending.pop())
        if isinstance(node, Tree):
            pending.extend(child for child in reversed(node.children) if child is not None)


def _follows_thousands_comma(tokens: list[Token], place: int) -> bool:
    """`max(x, 1,000)` would otherwise be read as the largest of three."""
    token = tokens[place]
    if place < 2 or len(token) != 3 or not token.isdigit() or token[0] != "0":
        return False
    number, comma = tokens[place - 2 : place]
    return number.type == "NUMBER" and comma.type == "COMMA" and comma.end_column == token.column


def _acceptable(before: list[Token], start: str) -> set[str]:
    """The terminals that can follow. A failed step has already reduced, so the prefix is parsed afresh."""
    parser = _lark().parse_interactive("", start=start)
    for token in before:
        parser.feed_token(_in_context(token, parser))
    return set(parser.accepts())


def _syntax_error(source: Source, before: list[Token], token: Token, brackets: list[Token], start: str) -> InputError:
    acceptable = _acceptable(before, start)
    expected = _describe(acceptable)
    if brackets and (token.type == "$END" or (token in _STATEMENTS and token.line != before[-1].line)):
        return source.error(brackets[-1], f"this `{brackets[-1]}` is never closed; expected {expected}")
    if token.type == "STRAY":
        return source.error(token, f"expected {expected}, but found {describe_stray(token)}")
    found = "the end of the statement" if token.type == "$END" else f"`{token[:40]}`"
    return source.error(token, f"expected {expected}, but found {found}{_advice(before, token, acceptable)}")


def _describe(acceptable: Collection[str]) -> str:
    if "NUMBER" in acceptable:
        return "a number, a name or `(`"
    # After a name a bracket could start a call or a size, which is seldom what is missing.
    hidden = {"EQUAL", "OPEN", "OPEN_SQUARE"} if "TIMES" in acceptable or "IN" in acceptable else set()
    if "STRING" in acceptable and ("COLON" in acceptable or "EQUAL" in acceptable):
        hidden |= {"STRING", "IN", "OPEN"}
    *others, last = [words for terminal, words in _DESCRIPTIONS.items() if terminal in set(acceptable) - hidden]
    return f"{', '.join(others)} or {last}" if others else last


def _advice(before: list[Token], token: Token, acceptable: Collection[str]) -> str:
    if not before:
        return did_you_mean(token, _STATEMENTS) if "VAR" in acceptable else ""
    previous = before[-1]
    if token.type in ("FOR", "NOT"):
        return f"; `{token}` starts a formula, which follows `and`, `or`, `:` or a bracket"
    if token.type == "COMMA" and ["in", "("] in (before[-3:-1], before[-4:-2]):
        return "; give the type too, as in `x : real in (0, 1)`"
    if "TIMES" in acceptable and token.type in ("NAME", "NUMBER", "OPEN"):
        if token in ("if", "when", "where"):
            return "; a condition goes in an `assume` line, or after `--where`"
        if previous in FUNCTIONS:
            return f"; a function needs brackets, as in `{previous}(x)`"
        if previous.type == token.type == "NUMBER":
            return ""
        left = "(...)" if previous.type == "CLOSE" else previous[:40]
        return f"; did you mean `{left}*{'(...)' if token.type == 'OPEN' else token[:40]}`?"
    if previous.type == "EQUAL" and token in ("<", ">"):
        return f"; did you mean `{token}=`?"
    if token.type == "$END" and "NUMBER" in acceptable and len(before) > 1:
        return f"; to continue on the next line, start that line with `{previous}`"
    return ""
