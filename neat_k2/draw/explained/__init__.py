"""Pictures of what a network does with its inputs."""
