"""The steps of each method that gives a closed form, as they are typeset."""
