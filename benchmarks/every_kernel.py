"""Use each part of neat-k2 that compiles something, and print the processor time that it took."""

import tempfile
import time
from pathlib import Path

from benchmarks.shared_nodes import image_settings
from benchmarks.workload import Evolution, Fit, Size, in_turn, usual_fitness

SIZE = Size(64, 64, population=12, warm_up=4, generations=0)


def main() -> None:
    started, fit = time.process_time(), Fit(SIZE)
    small = SIZE._replace(inputs=2, outputs=1)
    runs = [
        Evolution("k2", SIZE, in_turn(fit.batch), **image_settings(8)),
        Evolution("k2", SIZE, in_turn(fit.batch), feed_forward=False),
        Evolution("k2-crossover", SIZE, fit.group),
        Evolution("k2", small, usual_fitness("neat", small)),
        Evolution("neat", small, usual_fitness("k2", small)),
    ]
    with tempfile.TemporaryDirectory() as folder:
        for run in runs:
            run.watch(Path(folder, "run.k2run"))
            run.warm_up()
    print(time.process_time() - started)


if __name__ == "__main__":
    main()
