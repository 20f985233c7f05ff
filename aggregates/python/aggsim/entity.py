"""A customer, job or order."""
from ._kernel import Entity as Entity  # noqa: F401
from ._kernel import _rebuild as _rebuild  # noqa: F401  # Pickles of 0.1.0 look for it here.
