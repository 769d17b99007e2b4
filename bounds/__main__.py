"""`python -m bounds` is the `bounds` command."""

from bounds.cli import main

if __name__ == "__main__":
    main()
