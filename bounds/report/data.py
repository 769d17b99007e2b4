"""Results as JSON. The fields are public, and are listed in docs/commands.md."""

from __future__ import annotations

import json
from dataclasses import fields, is_dataclass
from typing import Any


def to_json(**records: object) -> str:
    """One object. A field of a record that does not apply is left out."""
    return json.dumps(_plain(records), indent=2)


def _plain(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _plain(part) for key, part in value.items()}
    if isinstance(value, tuple | list):
        return [_plain(part) for part in value]
    if not is_dataclass(value):
        return value
    present = {field.name: getattr(value, field.name) for field in fields(value) if field.name != "certificate"}
    return {name: _plain(part) for name, part in present.items() if part is not None}
