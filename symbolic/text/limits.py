"""What the reader refuses, so that nothing after it runs out of stack or memory."""

MAX_DEPTH = 100  # Of brackets, and of a term with its `let`s written out.
MAX_SIZE = 200_000  # Nodes of a term with its `let`s written out.
MAX_DIGITS = 4000  # Of a literal's numerator and denominator. Python prints no integer past 4,300.
MAX_FILE_BYTES = 10_000_000
