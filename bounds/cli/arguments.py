"""What the words of a command stand for: a name in a file, and values for its variables."""

from collections.abc import Sequence

from symbolic.claims import Claim, Definition, Document
from symbolic.errors import InputError, did_you_mean
from symbolic.text import Skipped
from symbolic.text.names import spelt_out


def subject_named(document: Document, skipped: Sequence[Skipped], name: str) -> Claim | Definition:
    """A claim hides a `let` of its name, and a later `let` an earlier one, even if it is past a limit."""
    lets: list[Definition | Skipped] = [*document.definitions, *(it for it in skipped if not it.is_claim)]
    claims: list[Claim | Skipped] = [*document.claims, *(it for it in skipped if it.is_claim)]
    everything: list[Definition | Claim | Skipped] = [*sorted(lets, key=lambda let: let.position.line), *claims]
    named = {spelt_out(it.name if isinstance(it, Definition) else it.id): it for it in everything}
    if spelt_out(name) not in named and name in (informal.id for informal in document.informal):
        raise InputError(f"{document.file}: expected a claim with a `show`, but `{name}` is informal")
    if spelt_out(name) not in named and spelt_out(name) in map(spelt_out, document.templates):
        cause = "has a meaning only where it is used, which gives its names their types"
        raise InputError(f"{document.file}: expected a `let` that stands alone, but `{name}` {cause}")
    if spelt_out(name) not in named:
        advice = did_you_mean(name, named)
        raise InputError(f"{document.file}: expected a claim or a file-level `let`, but none is `{name}`{advice}")
    if isinstance(subject := named[spelt_out(name)], Skipped):
        raise subject.error
    return subject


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
