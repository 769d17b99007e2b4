"""Changes to a text that keep much of its grammar, so that they get past a reader's first checks."""

import re

_TOKEN = re.compile(r"\\(?:begin|end)\{\w+\*?\}|\\[A-Za-z]+|\\.|[A-Za-z_]\w*|\d+(?:\.\d+)?|[<>!]=|\s+|.", re.DOTALL)
_CLOSERS = {"(": ")", "[": "]", "{": "}"}
ODD = (
    *("\0", "\t", "\r", "\n", "\n\n", "\n  ", "\x0c", "\u2028", "\ufeff", "\u202e", "\ud800", "\u0301", "\U0001d465"),
    *("²", "٣", "½", "≤", "δ", "İ", "∞", "−", '"', "'", "#", "%", "$", "\\", "^", "_", "..", ""),
    *("0", "-1", "1e400", "1e-4000", "1e99999999999", "0.", "9" * 30, "9" * 3999, "9" * 5000, "9^9^9^9"),
)


def tokens_of(text):
    return _TOKEN.findall(text)


def _kind(token):
    return "name" if token[0].isalpha() else "number" if token[0].isdigit() else token[0] == "\\" or token.isspace()


class Mutator:
    """`words` are put in beside the tokens of the samples. No part is repeated more than `most` times."""

    def __init__(self, generator, samples, words=(), most=3000):
        self._random, self._most = generator, most
        self._samples = [tokens_of(sample) for sample in samples]
        self._words, self._alike = [*words, *ODD], {}
        for token in sorted({token for sample in self._samples for token in sample}):
            self._alike.setdefault(_kind(token), []).append(token)

    def mutant(self, text=None):
        tokens = self._random.choice(self._samples) if text is None else tokens_of(text)
        changes = (self._alike_token, self._own_token, self._word, self._drop, self._graft, self._line, self._cut)
        for change in self._random.choices(changes, (5, 4, 4, 2, 4, 2, 0.3), k=self._random.choice((1, 1, 1, 2, 2, 4))):
            tokens = change(tokens or [" "])
        if self._random.random() < 0.08:
            tokens = self._random.choice((self._repeat, self._nest))(tokens or [" "])
        return "".join(tokens)

    def _span(self, tokens):
        """A bracket with what it holds and the name before it, or else a few tokens."""
        start = self._random.randrange(len(tokens))
        opener = next((at for at in range(start, min(start + 2, len(tokens))) if tokens[at] in _CLOSERS), None)
        depth = 0
        for end in range(opener, len(tokens)) if opener is not None else ():
            depth += (tokens[end] in _CLOSERS) - (tokens[end] in _CLOSERS.values())
            if not depth:
                return start, end + 1
        return start, start + self._random.choice((1, 1, 2, 3, 4, 8))

    def _replaced(self, tokens, new):
        at = self._random.choice([at for at, token in enumerate(tokens) if not token.isspace()] or [0])
        return [*tokens[:at], new(tokens[at] or " "), *tokens[at + 1 :]]

    def _alike_token(self, tokens):
        return self._replaced(tokens, lambda old: self._random.choice(self._alike.get(_kind(old), [old])))

    def _own_token(self, tokens):
        def other(old):
            return self._random.choice([it for it in tokens if it and _kind(it) == _kind(old)] or [old])

        return self._replaced(tokens, other)

    def _word(self, tokens):
        return self._replaced(tokens, lambda old: self._random.choice(self._words) + self._random.choice(("", old)))

    def _drop(self, tokens):
        start, end = self._span(tokens)
        return tokens[:start] + tokens[end:]

    def _graft(self, tokens):
        donor, (start, end) = self._random.choice((tokens, self._random.choice(self._samples))), self._span(tokens)
        return tokens[:start] + donor[slice(*self._span(donor))] + tokens[self._random.choice((start, end)) :]

    def _line(self, tokens):
        lines = "".join(tokens).split("\n")
        line = self._random.choice(
            "".join(self._random.choice((tokens, self._random.choice(self._samples)))).split("\n")
        )
        lines.insert(self._random.randint(0, len(lines)), self._random.choice(("", "", "  ")) + line)
        return tokens_of("\n".join(lines))

    def _cut(self, tokens):
        return tokens[: self._random.randrange(len(tokens))]

    def _times(self, tokens):
        return min(round(self._most ** self._random.uniform(0.3, 1)), 200_000 // (1 + len("".join(tokens))))

    def _repeat(self, tokens):
        start, end = self._span(tokens)
        return tokens[:start] + tokens[start:end] * self._times(tokens[start:end]) + tokens[end:]

    def _nest(self, tokens):
        """What stands around a part is put around it again and again."""
        start, end = self._span(tokens)
        middle = self._random.randint(start, end)
        before, inner, after = tokens[start:middle], tokens[middle : min(middle + 1, end)], tokens[middle + 1 : end]
        times = self._times(tokens[start:end])
        return tokens[:start] + before * times + inner + after * times + tokens[end:]
