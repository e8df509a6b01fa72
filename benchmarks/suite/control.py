"""Continuous control from a random start, with sensors in their natural units."""

from __future__ import annotations

import math

import numpy as np

from benchmarks.suite import styles
from benchmarks.suite.player import between, episode, output, think
from benchmarks.suite.task import Game


class Pendulum(Game):
    """Swing a pendulum up with a weak motor, and hold it. The score is minus the mean cost."""

    title = "Pendulum swing-up"
    num_inputs, num_outputs, style = 3, 1, styles.TUTORIAL

    @staticmethod
    @episode
    def play(player, world, seed):
        np.random.seed(seed)
        angle, spin, cost = between(-math.pi, math.pi), between(-1.0, 1.0), 0.0
        for tick in range(160):
            sine = math.sin(angle)
            think(player, tick, (math.cos(angle), sine, spin))
            torque = 2.0 * output(player, 0, 1)
            from_top = (angle + math.pi) % math.tau - math.pi
            cost += from_top**2 + 0.1 * spin**2 + 0.001 * torque**2
            spin = min(max(spin + 0.05 * (15.0 * sine + 3.0 * torque), -8.0), 8.0)
            angle += 0.05 * spin
        return -cost / 160, 160


class Crawler(Game):
    """Eight masses joined by seven muscles, on ground that grips more backwards than forwards.

    It senses lengths in millimetres, speeds and each mass's grip. The score is the way made in
    metres, less the effort. A muscle that is crushed or torn ends the episode.
    """

    title = "Crawler"
    num_inputs, num_outputs, style = 23, 7, styles.TUTORIAL

    @staticmethod
    @episode
    def play(player, world, seed):
        np.random.seed(seed)
        places, senses = np.empty(8), np.zeros(23)
        lengths, speeds, grips = senses[:7], senses[7:15], senses[15:]
        for mass in range(8):
            places[mass], grips[mass] = 100.0 * mass + between(-10.0, 10.0), between(0.4, 0.8)
        start, effort, whole = places.mean(), 0.0, True
        for tick in range(100):
            for muscle in range(7):
                lengths[muscle] = places[muscle + 1] - places[muscle]
                whole &= 30.0 < lengths[muscle] < 170.0
            think(player, tick, senses)
            if not whole:
                break
            for muscle in range(7):
                effect = output(player, muscle, 7)
                force = 0.15 * (100.0 + 40.0 * effect - lengths[muscle])
                speeds[muscle] -= force
                speeds[muscle + 1] += force
                effort += 0.3 * effect**2
            for mass in range(8):
                speeds[mass] *= 1.0 - grips[mass] * (1.0 if speeds[mass] < 0.0 else 0.15)
                places[mass] += speeds[mass]
        return (places.mean() - start - effort) / 1000.0, tick + 1


class BlindPole(Game):
    """Balance a pole on a short track, in gusts, with no sense of speed.

    It sees centimetres and degrees. The score is the seconds for which it stands, which
    count for less when the motor works hard or the cart is far from the middle.
    """

    title = "Pole without speeds"
    num_inputs, num_outputs, style = 2, 1, styles.RECURRENT

    @staticmethod
    @episode
    def play(player, world, seed):
        np.random.seed(seed)
        x, speed, angle, spin = between(-0.5, 0.5), 0.0, between(-0.08, 0.08), 0.0
        score = 0.0
        for tick in range(250):
            think(player, tick, (100.0 * x, math.degrees(angle)))
            effort = output(player, 0, 1)
            force = 10.0 * effort + between(-1.0, 1.0)
            sine, cosine = math.sin(angle), math.cos(angle)
            push = (force + 0.05 * spin**2 * sine) / 1.1
            turn = (9.8 * sine - cosine * push) / (2.0 / 3.0 - cosine**2 / 22.0)
            speed, spin = speed + 0.04 * (push - turn * cosine / 22.0), spin + 0.04 * turn
            x, angle = x + 0.04 * speed, angle + 0.04 * spin
            if abs(x) > 1.2 or abs(angle) > 0.5:
                break
            score += 0.04 * (1.0 - 0.8 * abs(effort)) * (1.0 - abs(x) / 1.2)
        return score, tick + 1


class DarkCatch(Game):
    """Catch balls that vanish a third of the way down. The score is minus the mean miss."""

    title = "Catch in the dark"
    num_inputs, num_outputs, style = 3, 1, styles.RECURRENT

    @staticmethod
    @episode
    def play(player, world, seed):
        np.random.seed(seed)
        paddle, missed = 200.0, 0.0
        for ball in range(6):
            x, drift = between(60.0, 340.0), between(-3.0, 3.0)
            for fall in range(18):
                lit = 1.0 if fall < 6 else 0.0
                think(player, 18 * ball + fall, (lit * (x - paddle), lit, paddle))
                paddle = min(max(paddle + 15.0 * output(player, 0, 1), 0.0), 400.0)
                x += drift
            missed += abs(x - paddle)
        return -missed / 6, 6 * 18
