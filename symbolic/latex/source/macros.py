"""The author's macros: the ways to define one, and what a use of one stands for."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass

from symbolic.latex.source.stream import Stream, Unfinished
from symbolic.latex.source.tokens import FAULT, Token, tokens_of

_COMMANDS = (r"\newcommand", r"\renewcommand", r"\providecommand", r"\DeclareRobustCommand", r"\newrobustcmd")
_DEFS = (r"\def", r"\gdef", r"\edef", r"\xdef")
_DOCUMENT_COMMANDS = tuple(f"\\{verb}DocumentCommand" for verb in ("New", "Renew", "Provide", "Declare"))
_ENVIRONMENTS = (r"\newenvironment", r"\renewenvironment")
_PAIRS = (r"\DeclarePairedDelimiter", r"\DeclarePairedDelimiterX")
DEFINERS = frozenset(
    (*_COMMANDS, *_DEFS, *_DOCUMENT_COMMANDS, *_ENVIRONMENTS, *_PAIRS, r"\DeclareMathOperator", r"\let")
)
PRIMITIVE = "\\\\"  # Before a command's name: what it meant before any author redefined it.


@dataclass(frozen=True)
class Parameter:
    """With a `default` it is optional, and with an `ending` it runs up to those tokens."""

    default: tuple[Token, ...] | None = None
    ending: tuple[str, ...] = ()


@dataclass(frozen=True)
class Macro:
    """`opening` must follow its name. One that `is_sized` may have a star or a size first, which changes no meaning."""

    body: tuple[Token, ...]
    parameters: tuple[Parameter, ...] = ()
    opening: tuple[str, ...] = ()
    is_sized: bool = False

    @staticmethod
    def faulty(at: Token, reason: str) -> Macro:
        return Macro((at._replace(text=FAULT + reason),))

    def means_the_same(self, other: Macro) -> bool:
        return [it.text for it in self.body] == [it.text for it in other.body]

    def expanded(self, use: Token, stream: Stream) -> list[Token]:
        """Its body stands where it is used, and its arguments where they were written."""
        if self.is_sized and not stream.skip("*"):
            stream.optional()
        if not all(map(stream.skip, self.opening)):
            raise Unfinished
        arguments = [_argument(parameter, stream) for parameter in self.parameters]
        tokens: list[Token] = []
        for token in self.body:
            if token.text[0] == "#" and token.text[1:].isdigit() and int(token.text[1:]) <= len(arguments):
                tokens += arguments[int(token.text[1:]) - 1]
            elif tokens and tokens[-1].text == "##" and token.text.isdigit():
                tokens[-1] = tokens[-1]._replace(text=f"#{token.text}")
            else:
                tokens.append(Token(token.text, use.file, use.line, token.is_spaced))
        return [tokens[0]._replace(is_spaced=use.is_spaced), *tokens[1:]] if tokens else []


def _argument(parameter: Parameter, stream: Stream) -> list[Token]:
    if parameter.default is not None:
        return list(parameter.default) if (given := stream.optional()) is None else given
    return stream.until(*parameter.ending) if parameter.ending else stream.argument()


def _filled(template: str, at: Token, *parts: list[Token]) -> tuple[Token, ...]:
    """With a part for each `@`."""
    left = iter(parts)
    return tuple(it for token in tokens_of(template, at.file) for it in (next(left) if token.text == "@" else [token]))


def definitions(definer: Token, stream: Stream, known: dict[str, Macro]) -> Iterator[tuple[str, Macro]]:
    """What the definition that starts here defines. One that cannot be followed gives a macro that says so."""
    stream.skip("*")
    with suppress(Unfinished):
        named = stream.argument()
        name = "".join(token.text for token in named)
        try:
            if definer.text in _ENVIRONMENTS:
                yield rf"\begin{{{name}}}", _command(stream)
                yield rf"\end{{{name}}}", Macro(tuple(stream.argument()))
            elif definer.text == r"\DeclareMathOperator":
                yield name, Macro(_filled(r"\operatorname{@}", definer, stream.argument()))
            elif definer.text in _PAIRS:
                yield name, _pair(definer, stream)
            elif definer.text == r"\let":
                stream.skip("=")
                if (other := next(iter(stream.argument()), None)) is None:
                    raise Unfinished
                plain = other._replace(text=PRIMITIVE + other.text[1:]) if other.is_word else other
                yield name, known.get(other.text) or Macro((plain,))
            elif definer.text in _DOCUMENT_COMMANDS:
                yield name, _document_command(definer, name, stream)
            else:
                yield name, _command(stream) if definer.text in _COMMANDS else _def(stream)
        except Unfinished:
            yield name, Macro.faulty(definer, f"the definition of `{name}` on line {definer.line} is never closed")


def _command(stream: Stream) -> Macro:
    count = "".join(token.text for token in stream.optional() or ())
    default = stream.optional()
    parameters = [Parameter()] * (int(count) if count in tuple("123456789") else 0)
    if default is not None:
        parameters[:1] = [Parameter(default=tuple(default))]
    return Macro(tuple(stream.argument()), tuple(parameters))


def _def(stream: Stream) -> Macro:
    endings: list[list[str]] = [[]]
    for token in stream.until("{"):
        if token.text[0] == "#":
            endings.append([])
        else:
            endings[-1].append(token.text)
    return Macro(tuple(stream.until("}")), tuple(Parameter(ending=tuple(it)) for it in endings[1:]), tuple(endings[0]))


def _pair(definer: Token, stream: Stream) -> Macro:
    count = "".join(token.text for token in stream.optional() or ())
    opener, closer = stream.argument(), stream.argument()
    inside = stream.argument() if definer.text.endswith("X") else [definer._replace(text="#1")]
    parameters = (Parameter(),) * (int(count) if count in tuple("123456789") else 1)
    return Macro(_filled(r"\left@@\right@", definer, opener, inside, closer), parameters, is_sized=True)


def _document_command(definer: Token, name: str, stream: Stream) -> Macro:
    kinds, body = [token.text for token in stream.argument()], stream.argument()
    if set(kinds) <= {"m"}:
        return Macro(tuple(body), (Parameter(),) * len(kinds))
    return Macro.faulty(definer, f"`{name}` has arguments of a kind other than `m`, which are not followed")
