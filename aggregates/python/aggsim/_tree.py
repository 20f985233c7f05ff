"""Where the rest of aggsim lies."""
import os

# The package lies in lib/aggsim/python of a build tree or an installed one.
TREE = os.path.normpath(os.path.join(os.path.dirname(os.path.realpath(__file__)), "../../../.."))
