"""Games whose sensors are in pixels, scored on one random episode."""

from __future__ import annotations

import functools
import math

import numpy as np

from benchmarks.suite import styles
from benchmarks.suite.player import between, button, episode, helper, output, think
from benchmarks.suite.task import Duel, Game


class Flappy(Game):
    """Flap through gaps that narrow. The score is the frames survived, in pipes."""

    title = "Flappy Bird"
    num_inputs, num_outputs, style, together = 5, 1, styles.TUTORIAL, True

    @staticmethod
    @episode
    def play(player, world, seed):
        np.random.seed(seed)
        y, speed, ahead, gap, middle = 350.0, 0.0, 300.0, 220.0, between(200.0, 500.0)
        for tick in range(600):
            top, bottom = middle - gap / 2, middle + gap / 2
            think(player, tick, (y, speed, ahead, top, bottom))
            speed = -17.0 if output(player, 0, 1) > 0.5 else min(speed + 3.0, 24.0)
            y += speed
            ahead -= 12.0
            if not 0.0 < y < 730.0 or (ahead < 60.0 and not top + 12.0 < y < bottom - 12.0):
                break
            if ahead <= 0.0:
                ahead, gap, middle = 300.0, gap * 0.955, between(200.0, 500.0)
        return (tick + 1) / 25.0, tick + 1


@functools.cache
def _track():
    """For each pixel, how far it is from the wall, and how far round the lap."""
    from scipy.interpolate import CubicSpline
    from scipy.spatial import KDTree

    corners = [(200, 530), (450, 540), (700, 520), (730, 400), (580, 370), (570, 270), (720, 220)]
    corners += [(700, 80), (500, 70), (420, 200), (400, 380), (280, 390), (270, 230), (260, 80)]
    corners += [(100, 80), (70, 230), (140, 340), (70, 460), corners[0]]
    spline = CubicSpline(np.linspace(0, 1, len(corners)), corners, bc_type="periodic")
    line = spline(np.linspace(0, 1, 1500, endpoint=False))
    pixels = np.stack(np.mgrid[:800, :600], axis=-1)
    distance, nearest = KDTree(line).query(pixels, distance_upper_bound=40.0)
    lap = nearest / len(line)
    half_width = 27.0 + 7.0 * np.cos(6 * np.pi * lap)
    return np.maximum(half_width - distance, 0.0).astype(np.float32), lap.astype(np.float32)


@helper
def _ray(room, x, y, across, down):
    length = 0.0
    while length < 200.0:
        free = room[int(x + length * across), int(y + length * down)]
        if free < 1.0:
            return length
        length += max(free, 4.0)
    return 200.0


class Car(Game):
    """Five rays and four buttons, on a narrow track with hairpins. The score is in laps."""

    title = "Car with rays"
    num_inputs, num_outputs, style, buttons = 6, 4, styles.TUTORIAL, True

    @functools.cached_property
    def world(self):
        return _track()

    @staticmethod
    @episode
    def play(player, world, seed):
        np.random.seed(seed)
        room, lap = world
        x, y, heading, speed = 200.0, between(520.0, 540.0), between(-0.2, 0.3), 6.0
        laps, place, half = 0.0, lap[200, 530], math.sqrt(0.5)
        for tick in range(250):
            c, s = math.cos(heading), math.sin(heading)
            left, right = _ray(room, x, y, s, -c), _ray(room, x, y, -s, c)
            half_left = _ray(room, x, y, (c + s) * half, (s - c) * half)
            half_right = _ray(room, x, y, (c - s) * half, (s + c) * half)
            ahead = _ray(room, x, y, c, s)
            think(player, tick, (left, half_left, ahead, half_right, right, speed))
            pressed = button(player, 4)
            if pressed < 2:
                heading += 0.24 if pressed else -0.24
            else:
                speed = max(speed - 1.0, 5.0) if pressed == 2 else min(speed + 1.0, 18.0)
            heading += between(-0.03, 0.03)
            x, y = x + speed * math.cos(heading), y + speed * math.sin(heading)
            if room[int(x), int(y)] < 3.0:
                break
            laps += (lap[int(x), int(y)] - place + 0.5) % 1.0 - 0.5
            place = lap[int(x), int(y)]
        return laps, tick + 1


class Pong(Game):
    """Return a ball that quickens, with a slow paddle. The score is the returns."""

    title = "Pong"
    num_inputs, num_outputs, style, buttons = 5, 3, styles.STEADY_RELU, True

    @staticmethod
    @episode
    def play(player, world, seed):
        np.random.seed(seed)
        paddle, x, y, across, down = 250.0, 350.0, between(50.0, 450.0), -35.0, between(-20.0, 20.0)
        returns = 0.0
        for tick in range(500):
            think(player, tick, (paddle, x, y, across, down))
            pressed = button(player, 3)
            if pressed:
                paddle = max(paddle - 14.0, 50.0) if pressed == 1 else min(paddle + 14.0, 450.0)
            x, y = x + across, y + down
            if not 0.0 < y < 500.0:
                y, down = (-y if y <= 0.0 else 1000.0 - y), -down
            if x > 700.0:
                x, across, down = 700.0, -across, between(-0.55, 0.55) * across
            elif x < 0.0:
                if abs(y - paddle) > 55.0:
                    break
                x, across, returns = 0.0, -1.04 * across, returns + 1.0
        return returns, tick + 1


@helper
def _lander_worth(x, y, across, up, angle):
    return -math.hypot(x - 300.0, y) / 3.0 - 20.0 * math.hypot(across, up) - 100.0 * abs(angle)


class Lander(Game):
    """Land gently on a pad, with three engines, in air that slowly rights the craft.

    Coming closer and slowing down pay, and fuel and crashes cost.
    """

    title = "Lander"
    num_inputs, num_outputs, style, buttons = 6, 4, styles.MIXED, True

    @staticmethod
    @episode
    def play(player, world, seed):
        np.random.seed(seed)
        x, y, across, up = between(200.0, 400.0), 400.0, between(-4.0, 4.0), between(-4.0, 0.0)
        angle, spin = between(-0.2, 0.2), 0.0
        score = -_lander_worth(x, y, across, up, angle)
        for tick in range(250):
            think(player, tick, (x, y, across, up, math.degrees(angle), math.degrees(spin)))
            pressed = button(player, 4)
            if pressed == 2:
                thrust = between(0.5, 0.7)
                across, up = across - thrust * math.sin(angle), up + thrust * math.cos(angle)
                score -= 0.3
            elif pressed:
                spin += (2 - pressed) * between(0.008, 0.012)
                score -= 0.03
            across, up, spin = 0.99 * across, 0.99 * up - 0.25, 0.8 * spin - 0.02 * angle
            x, y, angle = x + across, y + up, angle + spin
            if y <= 0.0 or y > 600.0 or not 0.0 < x < 600.0 or abs(angle) > 1.5:
                gentle = y <= 0.0 and math.hypot(across, up) < 2.5 and abs(angle) < 0.3
                score += (100.0 if abs(x - 300.0) < 60.0 else 30.0) if gentle else -100.0
                break
        return score + _lander_worth(x, y, across, up, angle), tick + 1


@helper
def _free_cells(left_at, tick, x, y, across, down):
    count = 0
    while left_at[x + (count + 1) * across, y + (count + 1) * down] <= tick:
        count += 1
    return count


class Snake(Game):
    """Turn left, turn right or go on, in 10 by 10 cells of 20 pixels. The score is the food."""

    title = "Snake"
    num_inputs, num_outputs, style, buttons = 7, 3, styles.HALF_CONNECTED, True

    @staticmethod
    @episode
    def play(player, world, seed):
        np.random.seed(seed)
        left_at = np.full((12, 12), 10**6)  # the tick at which a cell is free again
        left_at[1:11, 1:11] = 0
        x, y, across, down, length, fed = 5, 5, 1, 0, 3, 0
        food_x, food_y = np.random.randint(1, 11), np.random.randint(1, 11)
        for tick in range(300):
            left = 20.0 * _free_cells(left_at, tick, x, y, down, -across)
            ahead = 20.0 * _free_cells(left_at, tick, x, y, across, down)
            right = 20.0 * _free_cells(left_at, tick, x, y, -down, across)
            onward = 20.0 * ((food_x - x) * across + (food_y - y) * down)
            sideways = 20.0 * ((food_y - y) * across - (food_x - x) * down)
            hunger = float(tick - fed)
            think(player, tick, (left, ahead, right, onward, sideways, float(length), hunger))
            pressed = button(player, 3)
            if pressed:
                across, down = (down, -across) if pressed == 1 else (-down, across)
            x, y = x + across, y + down
            if left_at[x, y] > tick or hunger > 50.0:
                break
            left_at[x, y] = tick + length
            if x == food_x and y == food_y:
                length, fed = length + 1, tick
                while left_at[food_x, food_y] > tick:
                    food_x, food_y = np.random.randint(1, 11), np.random.randint(1, 11)
        return length - 3 + tick / 300.0, tick + 1


@helper
def _wrestler_sees(own, own_speed, other, other_speed):
    own, other = own + (300 + 300j), other + (300 + 300j)
    places = own.real, own.imag, other.real, other.imag
    return (*places, own_speed.real, own_speed.imag, other_speed.real, other_speed.imag)


@helper
def _within_one(push):
    return push / max(abs(push), 1.0)


class Sumo(Duel):
    """Push the other disc out of a ring. A win is 1, a loss -1, and nearer the middle is better.

    Places and speeds are complex numbers. The scripted rival charges, a little more weakly.
    """

    title = "Sumo, by self-play"
    num_inputs, num_outputs, style = 8, 2, styles.WIDE

    @staticmethod
    @episode
    def play(player, world, seed):
        np.random.seed(seed)
        rival, scripted = world
        own = complex(between(-120.0, -40.0), between(-80.0, 80.0))
        other = complex(between(40.0, 120.0), between(-80.0, 80.0))
        own_speed = other_speed = 0j
        for tick in range(100):
            think(player, tick, _wrestler_sees(own, own_speed, other, other_speed))
            push = complex(output(player, 0, 2), output(player, 1, 2))
            if scripted:
                other_push = 0.7 * _within_one(own - other - 3.0 * other_speed)
            else:  # the rival sees the ring turned round, so that both start on the left
                think(rival, tick, _wrestler_sees(-other, -other_speed, -own, -own_speed))
                other_push = -complex(output(rival, 0, 2), output(rival, 1, 2))
            own_speed = 0.9 * own_speed + 1.5 * _within_one(push)
            other_speed = 0.9 * other_speed + 1.5 * _within_one(other_push)
            own, other = own + own_speed, other + other_speed
            if 0.0 < abs(other - own) < 60.0:
                line = (other - own) / abs(other - own)
                blow = line * max(((own_speed - other_speed) / line).real, 0.0)
                own_speed, other_speed = own_speed - blow, other_speed + blow
            if max(abs(own), abs(other)) > 200.0:
                won = abs(other) > abs(own)
                return (1.0 if won else tick / 400.0 - 1.0), tick + 1
        return (abs(other) - abs(own)) / 400.0, tick + 1
