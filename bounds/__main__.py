"""`python -m bounds` is the `bounds` command."""

from bounds.cli import script

if __name__ == "__main__":
    script()
