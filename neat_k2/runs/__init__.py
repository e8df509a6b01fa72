"""What users keep: recorded runs and saved genomes."""
