"""The kinds of data that an automaton can be."""

from .rules import Rules
from .tables import Counter, Table

Design = Rules | Table | Counter
