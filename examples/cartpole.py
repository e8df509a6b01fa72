"""Gymnasium's CartPole, evaluated on every core. Needs `pip install gymnasium`."""

import random
import sys
from pathlib import Path
from statistics import mean

import gymnasium

import neat_k2


def play(net, env):
    observation, _ = env.reset(seed=random.getrandbits(32))
    total, fell, timed_out = 0.0, False, False
    while not (fell or timed_out):
        push_right = net.activate(observation)[0] > 0.5
        observation, reward, fell, timed_out, _ = env.step(int(push_right))
        total += reward
    return total


def mean_return(genome, config, episodes=5):
    net = neat_k2.Network.create(genome, config)
    with gymnasium.make("CartPole-v1") as env:
        return mean(play(net, env) for _ in range(episodes))


def main(generations=50):
    config = neat_k2.load_config(Path(__file__).with_suffix(".ini"))
    population = neat_k2.Population(config)
    population.add_reporter(neat_k2.EvolutionReporter())
    with neat_k2.Evaluator(mean_return) as evaluator:
        winner = population.run(evaluator.evaluate, generations)
    print(f"Mean return of 20 fresh episodes: {mean_return(winner, config, 20):.0f} out of 500")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
