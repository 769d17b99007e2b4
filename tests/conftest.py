from itertools import count

import pytest


@pytest.fixture(autouse=True)
def cache_folder(tmp_path_factory, monkeypatch):
    """No test sees what another, or the user, has cached."""
    folder = tmp_path_factory.getbasetemp() / "caches" / str(next(_numbers))
    monkeypatch.setenv("BOUNDS_CACHE", str(folder))
    return folder


_numbers = count()
