"""A branch as one recurrence in the depth: its elimination, and its solutions far out."""
