"""Read a config file, for any kind of genome."""
