"""What theorems, solutions and optima are as SymPy objects: their parts, substitution and display."""
