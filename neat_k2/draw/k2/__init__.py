"""Pictures that only a K2 genome has: its genes, adjacency matrix and substrate."""
