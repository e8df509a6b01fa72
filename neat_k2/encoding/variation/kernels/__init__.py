"""What the compiled mutations and crossover have in common."""
