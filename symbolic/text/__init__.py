"""The claim language: its reader and its printer. The reader is trusted together with the kernel."""

from symbolic.text.printer import claim_to_text, to_text
from symbolic.text.question import read_question
from symbolic.text.reader import (
    Skipped,
    read,
    read_constant,
    read_file,
    read_file_within_limits,
    read_term,
    read_within_limits,
)
from symbolic.text.source import file_text

__all__ = [
    "Skipped",
    "claim_to_text",
    "file_text",
    "read",
    "read_constant",
    "read_file",
    "read_file_within_limits",
    "read_question",
    "read_term",
    "read_within_limits",
    "to_text",
]
