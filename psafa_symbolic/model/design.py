"""The kinds of data that an automaton can be."""

from .rules import Rules
from .tables import Counter, Fixed

Design = Rules | Counter | Fixed
