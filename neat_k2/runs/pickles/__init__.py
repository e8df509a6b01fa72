"""Read neat-python's checkpoints and pickled genomes as data, without running any code."""
