"""Formulas in a symbolic depth, derived from a recurrence's rates and substituted back as proof."""
