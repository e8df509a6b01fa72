"""Pictures of a genome's family: lineage charts, and center networks through time."""
