"""A formula that a user typed, held against the quantity that it claims to be."""
