"""K2 Graph genomes, measures and pictures for neat-python."""
