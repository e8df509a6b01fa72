"""Carries on from the latest whole checkpoint in the working folder, until it is killed."""

import contextlib
import os
from pathlib import Path

import neat

from neat_k2 import record, restore_checkpoint
from neat_k2.errors import RunFileError
from tests.history.support import by_weights, new_population


def latest_population():
    for saved in sorted(Path().glob("saved-*"), key=lambda file: -int(file.name[6:])):
        with contextlib.suppress(RunFileError):  # killed while saving it
            return restore_checkpoint(saved)
    return new_population()


def run_until_killed():
    def announcing(genomes, config):
        os.write(1, b"evaluating %d\n" % population.generation)  # a kill cannot cut this short
        by_weights(genomes, config)

    population = latest_population()
    population.add_reporter(checkpointer := neat.Checkpointer(2, filename_prefix="saved-"))
    checkpointer.last_generation_checkpoint = population.generation
    record(population, "run.k2run")
    population.run(announcing)


if __name__ == "__main__":
    run_until_killed()
