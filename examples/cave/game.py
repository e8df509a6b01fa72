"""Fly through a random cave that gets narrower, in gusts. Everything is in pixels and ticks.

index.html plays the same game in JavaScript.
"""

import random

HEIGHT, LENGTH = 400, 6000
SPEED, THRUST, GRAVITY, GUST = 6, 0.9, 0.45, 0.3
BEND, SLOPE = 150, 70  # the cave bends every 150 pixels, by up to 70
WIDEST, NARROWEST = 90, 8  # half of its width, at the start and at the end
NEAR, FAR = 40, 100  # how far ahead the pilot looks

NAMES = {
    -1: "altitude",
    -2: "climb rate",
    -3: "room above",
    -4: "room near",
    -5: "room far",
    0: "glide",
    1: "thrust",
}


class Cave:
    def __init__(self):
        self.bends = [HEIGHT / 2, HEIGHT / 2]
        while len(self.bends) * BEND < LENGTH + FAR + 2 * BEND:
            height = self.bends[-1] + random.uniform(-SLOPE, SLOPE)
            self.bends.append(min(max(height, 90), HEIGHT - 90))

    def middle(self, x):
        bend, rest = divmod(x, BEND)
        return self.bends[bend] + (self.bends[bend + 1] - self.bends[bend]) * rest / BEND

    def half_width(self, x):
        return WIDEST + (NARROWEST - WIDEST) * x / LENGTH

    def ceiling(self, x):
        return self.middle(x) + self.half_width(x)


def fly(network):
    """The distance that a network flies in one new cave."""
    cave, y, climb = Cave(), HEIGHT / 2, 0.0
    for x in range(0, LENGTH, SPEED):
        if abs(y - cave.middle(x)) > cave.half_width(x):
            return x
        room = [cave.ceiling(x + ahead) - y for ahead in (0, NEAR, FAR)]
        glide, thrust = network.activate([y, climb, *room])
        climb += (THRUST if thrust > glide else 0) - GRAVITY + random.uniform(-GUST, GUST)
        y += climb
    return LENGTH
