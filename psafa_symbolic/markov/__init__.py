"""Any finite Markov chain: its classes, its elimination, passage times and simulation."""
