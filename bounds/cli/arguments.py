"""What the words of a command stand for: a name in a file, and values for its variables."""

from collections.abc import Sequence

from symbolic.claims import Claim, Definition, Document
from symbolic.errors import InputError, did_you_mean
from symbolic.text.names import spelt_out


def subject_named(document: Document, name: str) -> Claim | Definition:
    named: dict[str, Claim | Definition] = {spelt_out(let.name): let for let in document.definitions}
    named |= {spelt_out(claim.id): claim for claim in document.claims}
    if spelt_out(name) not in named and name in (informal.id for informal in document.informal):
        raise InputError(f"{document.file}: expected a claim with a `show`, but `{name}` is informal")
    if spelt_out(name) not in named and spelt_out(name) in map(spelt_out, document.templates):
        cause = "has a meaning only where it is used, which gives its names their types"
        raise InputError(f"{document.file}: expected a `let` that stands alone, but `{name}` {cause}")
    if spelt_out(name) not in named:
        advice = did_you_mean(name, named)
        raise InputError(f"{document.file}: expected a claim or a file-level `let`, but none is `{name}`{advice}")
    return named[spelt_out(name)]


def assigned_values(assignments: Sequence[str]) -> dict[str, str]:
    values: dict[str, str] = {}
    for assignment in assignments:
        name, _, value = (part.strip() for part in assignment.partition("="))
        if not name or not value:
            raise InputError(f"expected NAME=VALUE without spaces, such as `delta=1/20`, but found `{assignment}`")
        if name in values:
            raise InputError(f"expected one value for `{name}`, but found two")
        values[name] = value
    return values
