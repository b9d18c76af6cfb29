"""Turning blocks into LaTeX, Markdown and terminal text. It knows notation, and nothing of results."""
