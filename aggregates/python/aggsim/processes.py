"""Processes. The kernel makes their waits, so they keep the order rules of <aggsim/process.hpp>."""
from ._kernel import Task as Task  # noqa: F401
