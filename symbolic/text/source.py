"""From a file's bytes to its lines, and errors that point into them."""

from __future__ import annotations

import codecs
import os
import re

from lark import Token

from symbolic.claims import Position
from symbolic.errors import InputError, LimitError
from symbolic.text.limits import MAX_FILE_BYTES

_LINE_END = re.compile("\r\n|[\n\r\x85\u2028\u2029]")
# UTF-32 comes first because its little-endian mark starts with that of UTF-16.
_BYTE_ORDER_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)


class Source:
    """A text and the name that messages give it."""

    def __init__(self, text: str, file: str) -> None:
        self.file = file
        self.lines = _LINE_END.split(text.removeprefix("\ufeff"))
        self.claimed_words: set[str] = set()  # Those of `for`, `not` and `with` that it declares as names.
        self.redefined: set[str] = set()  # The constants and functions that it declares anew, if it is imported.

    def position(self, token: Token) -> Position:
        return Position(self.file, token.line or 1, token.column or 1)

    def error(self, token: Token, message: str, kind: type[InputError] = InputError) -> InputError:
        position = self.position(token)
        return kind(message, position, self.lines[position.line - 1])


def file_text(path: str | os.PathLike[str]) -> str:
    """The text of a file in UTF-8, UTF-16, UTF-32 with a byte-order mark, or Windows-1252."""
    file = os.fspath(path)
    try:
        with open(file, "rb") as stream:
            data = stream.read(MAX_FILE_BYTES + 1)
    except OSError as error:
        raise InputError(f"{file}: cannot read it: {error.strerror}") from None
    if len(data) > MAX_FILE_BYTES:
        raise LimitError(f"{file}: the file is larger than the limit of {MAX_FILE_BYTES:,} bytes")
    encoding = encoding_of(data)
    try:
        return data.decode(encoding)
    except UnicodeDecodeError as error:
        lines = _LINE_END.split(data[: error.start].decode(encoding, "replace"))
        message = f"expected text in UTF-8, but found the byte 0x{data[error.start]:02x}"
        raise InputError(message, Position(file, len(lines), len(lines[-1]) + 1)) from None


def encoding_of(data: bytes) -> str:
    for mark, encoding in _BYTE_ORDER_MARKS:
        if data.startswith(mark):
            return encoding
    # A file starts with an ASCII character, so a zero byte there gives away UTF-16 without a mark.
    if data[:2].count(0) == 1:
        return "utf-16-be" if data[0] == 0 else "utf-16-le"
    # Fall back only where no byte sequence is UTF-8 beyond ASCII: a damaged UTF-8 file is refused instead.
    return "cp1252" if not data.isascii() and data.decode("utf-8", "ignore").isascii() else "utf-8"
