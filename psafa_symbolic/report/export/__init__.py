"""A chain in other tools' formats."""
