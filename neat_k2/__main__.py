"""`python -m neat_k2` is the `neat-k2` command, for when scripts are not on the PATH."""

from neat_k2.cli import main

if __name__ == "__main__":
    main()
