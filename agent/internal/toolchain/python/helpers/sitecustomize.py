"""Leads the imports of an editable install from the user's project to its copy."""

from __future__ import annotations

import importlib.machinery
import importlib.util
import os
import sys

ORIGINAL = os.environ.get("SELFREPAIR_ORIGINAL", "")
COPY = os.environ.get("SELFREPAIR_COPY", "")


def within(folder: str, path: str) -> bool:
    return (path + os.sep).startswith(folder + os.sep)


def moved(path: str) -> str:
    real = os.path.realpath(path)
    prefix = os.path.realpath(sys.prefix)
    installed = within(ORIGINAL, prefix) and prefix != ORIGINAL and within(prefix, real)
    if not within(ORIGINAL, real) or within(COPY, real) or installed:
        return path
    return COPY + real[len(ORIGINAL) :]


class Redirect:
    """Stands before the finders that some installers use in place of a path."""

    @classmethod
    def find_spec(cls, name: str, path: None = None, target: None = None) -> importlib.machinery.ModuleSpec | None:
        for finder in sys.meta_path:
            if getattr(finder, "__name__", "") == cls.__name__ or not hasattr(finder, "find_spec"):
                continue
            spec = finder.find_spec(name, path, target)
            if spec is None:
                continue
            folders = list(spec.submodule_search_locations or [])
            if spec.has_location and spec.origin and moved(spec.origin) != spec.origin:
                return importlib.util.spec_from_file_location(name, moved(spec.origin))
            if any(moved(folder) != folder for folder in folders):
                spec.submodule_search_locations = [moved(folder) for folder in folders]
            return spec
        return None


def run_hidden() -> None:
    """Runs the sitecustomize that this one hides, if there is one."""
    here = os.path.dirname(__file__)
    later = sys.path[sys.path.index(here) + 1 :] if here in sys.path else []
    spec = importlib.machinery.PathFinder.find_spec("sitecustomize", later)
    if spec and spec.loader:
        spec.loader.exec_module(importlib.util.module_from_spec(spec))


if ORIGINAL and COPY:
    sys.path[:] = [moved(entry) for entry in sys.path]
    sys.meta_path.insert(0, Redirect)  # type: ignore[arg-type]
run_hidden()
