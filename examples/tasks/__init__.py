"""Tasks that the examples and the benchmarks share. Each suits K2 and stock genomes alike."""
