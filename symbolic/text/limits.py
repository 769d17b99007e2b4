"""What the reader refuses, so that nothing after it runs out of stack or memory."""

MAX_DEPTH = 100  # Of brackets, and of a term with its `let`s written out.
MAX_SIZE = 200_000  # Nodes of a term with its `let`s written out.
MAX_DIGITS = 4000  # Of a literal's numerator and denominator. Python prints no integer past 4,300.
MAX_EXPANSIONS = 20_000  # Uses of `let`s with parameters, in one claim.
MAX_NESTING = 20  # Of proofs, and of imports.
MAX_FILE_BYTES = 10_000_000
