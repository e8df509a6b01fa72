"""What users keep: recorded runs and saved genomes, and the recorder that makes the former."""
