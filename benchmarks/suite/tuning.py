"""The tasks on which the search may be tuned."""

from benchmarks.suite import control, fits, games

TUNING = {
    "flappy": games.Flappy,
    "car": games.Car,
    "pong": games.Pong,
    "lander": games.Lander,
    "snake": games.Snake,
    "sumo": games.Sumo,
    "pendulum": control.Pendulum,
    "crawler": control.Crawler,
    "blind-pole": control.BlindPole,
    "dark-catch": control.DarkCatch,
    "raw-wine": fits.RawWine,
    "noisy-xor": fits.NoisyXor,
    "spirals": fits.Spirals,
}
