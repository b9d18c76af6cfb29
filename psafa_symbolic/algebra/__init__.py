"""Number systems that formulas are evaluated in: exact fields and balls."""
