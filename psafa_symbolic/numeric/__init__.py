"""Numbers: any digits at any depth, float sweeps, and simulation."""
