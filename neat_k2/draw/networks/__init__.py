"""Pictures of any genome's network, and what they are made from."""
