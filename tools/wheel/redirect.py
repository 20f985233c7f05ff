"""Stands in a wheel's tree where the package aggsim was, and loads that from its place in site-packages.

A host under any interpreter thus finds the package, without seeing the rest of that environment.
"""
import importlib.util
import os
import sys

_real = os.path.normpath(os.path.join(os.path.dirname(__file__), "../../../../../__init__.py"))
_spec = importlib.util.spec_from_file_location(__name__, _real)
assert _spec is not None and _spec.loader is not None
sys.modules[__name__] = importlib.util.module_from_spec(_spec)
_spec.loader.exec_module(sys.modules[__name__])
