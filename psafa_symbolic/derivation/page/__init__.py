"""A page under construction, and what all its parts share."""
