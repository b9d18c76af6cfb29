"""Formulas in a symbolic depth, derived from a ladder's rates and substituted back as proof."""
