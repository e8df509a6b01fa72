"""Pictures of whole populations and runs."""
