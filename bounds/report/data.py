"""Results as JSON. The fields are public, and are listed in docs/commands.md."""

from __future__ import annotations

import json
from collections.abc import Sequence
from dataclasses import fields, is_dataclass
from typing import Any


def to_json(key: str, records: Sequence[object]) -> str:
    """One object, with the records listed under `key`. A field that does not apply is left out."""
    return json.dumps({key: [_plain(record) for record in records]}, indent=2)


def _plain(value: Any) -> Any:
    if isinstance(value, tuple):
        return [_plain(part) for part in value]
    if not is_dataclass(value):
        return value
    present = {field.name: getattr(value, field.name) for field in fields(value) if field.name != "certificate"}
    return {name: _plain(part) for name, part in present.items() if part is not None}
