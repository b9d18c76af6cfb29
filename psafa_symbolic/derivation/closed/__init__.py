"""The steps of each closed form."""
