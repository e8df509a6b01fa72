"""The tasks that are run only to report. One that informs a decision must move to `tuning`."""

from __future__ import annotations

import functools
import math

import numpy as np

from benchmarks.suite import styles
from benchmarks.suite.player import between, button, episode, helper, output, think
from benchmarks.suite.task import Classification, Duel, Fit, Game


class Runner(Game):
    """Run, jump or duck, past cacti and birds that come ever faster. The score is those passed."""

    title = "Endless runner"
    num_inputs, num_outputs, style, buttons, together = 6, 3, styles.UNCONNECTED, True, True

    @staticmethod
    @episode
    def play(player, world, seed):
        np.random.seed(seed)
        y, rise, speed, passed = 0.0, 0.0, 14.0, 0.0
        ahead, width, bottom, top = 400.0, 25.0, 0.0, 40.0
        for tick in range(700):
            think(player, tick, (ahead, width, bottom, top, speed, y))
            pressed = button(player, 3)
            if pressed == 1 and y == 0.0:
                rise = 22.0
            y, rise, ahead = max(y + rise, 0.0), rise - 3.0, ahead - speed
            head = y + (22.0 if pressed == 2 and y == 0.0 else 45.0)
            if ahead < 20.0 and y < top and head > bottom:
                break
            if ahead < -width:
                passed, speed = passed + 1.0, speed + 0.6
                ahead, width = between(250.0, 550.0), between(20.0, 60.0)
                if np.random.random() < 0.3:
                    bottom, top = between(30.0, 60.0), 130.0
                else:
                    bottom, top = 0.0, between(30.0, 60.0)
        return passed + tick / 700.0, tick + 1


class Arm(Game):
    """Bring the tip of three links to a random target. The score is minus the mean distance."""

    title = "Reaching arm"
    num_inputs, num_outputs, style = 12, 3, styles.WIDE

    @staticmethod
    @episode
    def play(player, world, seed):
        np.random.seed(seed)
        senses = np.zeros(12)
        degrees, speeds = senses[:3], senses[3:6]
        for joint in range(3):
            degrees[joint] = between(10.0, 60.0)
        reach, bearing, total = between(100.0, 260.0), between(0.0, math.pi), 0.0
        goal_x, goal_y = 320.0 + reach * math.cos(bearing), reach * math.sin(bearing)
        for tick in range(80):
            x, y, angle = 320.0, 0.0, 0.0
            for joint in range(3):
                angle += math.radians(degrees[joint])
                x, y = x + 100.0 * math.cos(angle), y + 100.0 * math.sin(angle)
            senses[6], senses[7], senses[8], senses[9] = x, y, goal_x, goal_y
            senses[10], senses[11] = goal_x - x, goal_y - y
            think(player, tick, senses)
            total += math.hypot(goal_x - x, goal_y - y)
            for joint in range(3):
                speeds[joint] = 0.8 * speeds[joint] + output(player, joint, 3)
                degrees[joint] = min(max(degrees[joint] + speeds[joint], -150.0), 150.0)
        return -total / 80, 80


class Beacon(Game):
    """Steer a boat, in a current that it cannot sense, to a beacon that shows only in flashes.

    The score is minus the mean distance in pixels.
    """

    title = "Flashing beacon"
    num_inputs, num_outputs, style = 3, 2, styles.RECURRENT

    @staticmethod
    @episode
    def play(player, world, seed):
        np.random.seed(seed)
        offset = complex(between(-250.0, 250.0), between(-250.0, 250.0))
        current, distances = complex(between(-3.0, 3.0), between(-3.0, 3.0)), 0.0
        for tick in range(120):
            lit = 1.0 if tick % 5 == 0 else 0.0
            think(player, tick, (lit * offset.real, lit * offset.imag, lit))
            offset -= current + 8.0 * complex(output(player, 0, 2), output(player, 1, 2))
            distances += abs(offset)
        return -distances / 120, 120


class Rocks(Game):
    """Step aside from rocks that fall ever faster, seeing two ahead. The score is those passed."""

    title = "Falling rocks"
    num_inputs, num_outputs, style, buttons = 6, 3, styles.TUTORIAL, True

    @staticmethod
    @episode
    def play(player, world, seed):
        np.random.seed(seed)
        x, height, speed, passed = 200.0, 160.0, 10.0, 0.0
        rock, next_rock = between(150.0, 250.0), between(0.0, 400.0)
        for tick in range(500):
            think(player, tick, (x, rock - x, height, next_rock - x, speed, passed))
            pressed = button(player, 3)
            if pressed:
                x += -9.0 if pressed == 1 else 9.0
            height -= speed
            if not 0.0 < x < 400.0 or (height <= 0.0 and abs(rock - x) < 45.0):
                break
            if height <= 0.0:
                rock, next_rock = next_rock, x + between(-120.0, 120.0)
                height, speed, passed = 160.0, 1.02 * speed, passed + 1.0
        return passed + tick / 500.0, tick + 1


@helper
def _slide(paddle, pressed):
    return min(max(paddle + (0.0, -16.0, 16.0)[pressed], 45.0), 455.0)


class Tennis(Duel):
    """Pong for two, where the paddle's edge angles the ball. Returns and won points both score.

    The scripted rival follows the ball, more slowly than a network may.
    """

    title = "Two-player Pong, by self-play"
    num_inputs, num_outputs, style, buttons = 5, 3, styles.STEADY_RELU, True

    @staticmethod
    @episode
    def play(player, world, seed):
        np.random.seed(seed)
        rival, scripted = world
        own, other, score = 250.0, 250.0, 0.0
        x, y, across, down = 400.0, between(100.0, 400.0), -30.0, between(-12.0, 12.0)
        for tick in range(200):
            think(player, tick, (own, other, x, y, down))
            if scripted:
                other += min(max(y - other, -10.0), 10.0)
            else:
                think(rival, tick, (other, own, 600.0 - x, y, down))
                other = _slide(other, button(rival, 3))
            own = _slide(own, button(player, 3))
            x, y = x + across, y + down
            if not 0.0 < y < 500.0:
                y, down = (-y if y <= 0.0 else 1000.0 - y), -down
            if not 0.0 < x < 600.0:
                off = y - (own if x <= 0.0 else other)
                if abs(off) < 50.0:
                    score += x <= 0.0
                    across, down = -across, 0.3 * off + between(-4.0, 4.0)
                elif x <= 0.0:
                    break
                else:
                    score += 1.0
                    x, y, across, down = 400.0, between(100.0, 400.0), -30.0, between(-12.0, 12.0)
        return score, tick + 1


class RawTumours(Classification):
    """Benign or malignant, from 30 columns of 0.001 to 4,000 (Wolberg et al., through UCI)."""

    title = "Breast cancer, raw columns"
    num_inputs, num_outputs, style = 30, 2, styles.HALF_CONNECTED

    @staticmethod
    @functools.cache
    def load():
        from sklearn.datasets import load_breast_cancer

        return load_breast_cancer(return_X_y=True)


class Ripple(Fit):
    """Fit a ripple that spreads from a point off the middle, on a grid of 11 by 11."""

    title = "Ripple"
    num_inputs, num_outputs, style = 2, 1, styles.MIXED
    inputs = np.mgrid[-1:1:11j, -1:1:11j].reshape(2, -1).T.copy()
    targets = 0.5 + 0.4 * np.cos(5.0 * np.linalg.norm(inputs - [0.2, -0.3], axis=1, keepdims=True))


HELD_OUT = {
    "runner": Runner,
    "arm": Arm,
    "beacon": Beacon,
    "rocks": Rocks,
    "tennis": Tennis,
    "raw-tumours": RawTumours,
    "ripple": Ripple,
}
