"""A customer, job or order."""
from ._kernel import Entity as Entity  # noqa: F401
