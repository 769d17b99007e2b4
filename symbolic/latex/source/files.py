"""The files of a paper, in a folder or a zip. Nothing outside it is read, and a zip is never unpacked."""

from __future__ import annotations

import os
import posixpath
import re
import zipfile
from abc import ABC, abstractmethod

from symbolic.errors import InputError, LimitError
from symbolic.text.limits import MAX_FILE_BYTES
from symbolic.text.source import encoding_of

_DOCUMENT = re.compile(r"^[^%\n]*\\documentclass\s*(\[[^\]]*\])?\s*\{(?!standalone|subfiles)", re.MULTILINE)


class Folder(ABC):
    """Its files are known by the names that messages give them, which start with `root`."""

    root: str

    @abstractmethod
    def _content(self, path: str) -> bytes | None:
        """Of a normalised path under the root, with one byte more than the limit at most. None if there is none."""

    def text(self, path: str) -> str | None:
        if (data := self._content(path)) is None:
            return None
        if len(data) > MAX_FILE_BYTES:
            raise LimitError(f"`{path}` is larger than the limit of {MAX_FILE_BYTES:,} bytes")
        # A byte that is no character can only spoil the formula that it stands in, which is then refused.
        return data.decode(encoding_of(data), "replace")

    def read(self, name: str, suffix: str, beside: str) -> tuple[str, str]:
        """The name and the text of a file that the file `beside` asks for."""
        near = posixpath.dirname(beside.removeprefix(self.root))
        for start in dict.fromkeys(("", near)):
            for ending in (suffix, "") if suffix == ".tex" else (suffix,):
                path = posixpath.normpath(posixpath.join(start, name + ending))
                if (text := self.text(path)) is not None:
                    return self.root + path, text
        raise InputError(f"there is no file `{name}` in the paper's folder")


class _Directory(Folder):
    def __init__(self, directory: str) -> None:
        self.root, self._real = os.path.join(directory, ""), os.path.realpath(directory)

    def _content(self, path: str) -> bytes | None:
        if "\0" in path:
            return None
        real = os.path.realpath(os.path.join(self._real, path))
        if os.path.commonpath([real, self._real]) != self._real:
            raise InputError(f"`{path}` is outside the paper's folder, and is not read")
        try:
            if not os.path.isfile(real):
                return None
            with open(real, "rb") as file:
                return file.read(MAX_FILE_BYTES + 1)
        except OSError as error:
            raise InputError(f"cannot read `{path}`: {error.strerror}") from None


class _Archive(Folder):
    def __init__(self, archive: zipfile.ZipFile, file: str, start: str = "") -> None:
        self._archive, self._start, self.root = archive, start, posixpath.join(file, start, "")
        self.members = {posixpath.normpath(it.filename.replace("\\", "/")): it for it in archive.infolist()}

    def _content(self, path: str) -> bytes | None:
        member = self.members.get(posixpath.normpath(posixpath.join(self._start, path)))
        if member is None or member.is_dir():
            return None
        try:
            with self._archive.open(member) as file:
                return file.read(MAX_FILE_BYTES + 1)
        except Exception as error:  # Each method of compression has errors of its own.
            raise InputError(f"cannot read `{path}` from the zip: {error}") from None


def opened(path: str, main: str | None = None) -> tuple[Folder, str, str]:
    """The folder, and the name and the text of its main file. In a zip, `main` may say which that is."""
    if not os.path.isfile(path):
        raise InputError(
            f"{path}: cannot read it: {'it is a folder' if os.path.isdir(path) else 'there is no such file'}"
        )
    folder: Folder
    if path.lower().endswith(".zip"):
        try:
            archive = zipfile.ZipFile(path)
        except (zipfile.BadZipFile, OSError, ValueError, NotImplementedError) as error:
            raise InputError(f"{path}: expected a zip: {error}") from None
        start, name = posixpath.split(main or _main_of(_Archive(archive, path), path))
        folder = _Archive(archive, path, start)
    else:
        start, name = os.path.split(os.path.realpath(path) if os.path.islink(path) else path)
        folder = _Directory(start)
    if (text := folder.text(name)) is None:
        raise InputError(f"{path}: expected the file `{main}` in it, but there is none")
    return folder, folder.root + name, text


def _main_of(archive: _Archive, path: str) -> str:
    sources = [name for name in archive.members if name.lower().endswith(".tex") and not name.startswith("__MACOSX")]
    documents = [name for name in sources if _DOCUMENT.search(archive.text(name) or "")] or sources
    named = [name for name in documents if posixpath.basename(name) == "main.tex"]
    if len(chosen := named or documents) != 1:
        found = f"{len(chosen)}: {', '.join(sorted(chosen)[:10])}; name one with --main" if chosen else "none"
        raise InputError(f"{path}: expected one main `.tex` file, but found {found}")
    return chosen[0]
