"""From the rules to the solved balance equations, for any schedule."""
