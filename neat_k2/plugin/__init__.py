"""What neat-python calls: genomes, config, reproduction, reporters and the evaluator."""
