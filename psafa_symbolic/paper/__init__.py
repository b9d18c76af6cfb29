"""The appendices and the audit. Every formula in them is computed, and every step is checked."""
