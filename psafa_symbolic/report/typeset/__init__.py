"""Turning results into LaTeX, Markdown and terminal text. It knows notation, and nothing of automata."""
