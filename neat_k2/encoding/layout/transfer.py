"""Which other layouts a genome may run on, besides the one that it evolved on."""

from __future__ import annotations

import functools

import numpy as np

from neat_k2.encoding.genes import Ints
from neat_k2.encoding.layout.substrate import Shape, Substrate
from neat_k2.errors import GenomeError

_LAYOUT_KEYS = ("num_inputs", "num_outputs", "input_shape", "output_shape", "dimensions")


@functools.lru_cache(maxsize=16)
def check_transfer(own: Substrate, other: Substrate) -> None:
    """Raise GenomeError if genes from `own` would compute something unrelated on `other`.

    Genes refer to cells of the substrate, not to inputs and outputs. So more or finer pins in the
    same places are fine, and so are places that the user chose. Any other move is a mistake.
    """
    check_feed_forward(own.feed_forward, other.feed_forward)
    if own.k == other.k and _keeps_places(own, other):
        return
    before, now = _recipe(own), _recipe(other)
    keys = [key for key in {**before, **now} if before.get(key) != now.get(key)]
    only_k = own.k != other.k and set(keys) <= {"k", "num_hidden"}
    if own.k == other.k and len(keys) > 1:
        keys = [key for key in keys if key != "num_hidden"]
    raise GenomeError(
        f"The genome evolved with {_listed(before, keys)}, but this config has "
        f"{_listed(now, keys)}, which puts the pins in other places. "
        f"Use the config that evolved the genome{f', or set k = {own.k}' * only_k}."
    )


def check_feed_forward(own: bool, other: bool) -> None:
    """Raise GenomeError if these differ: the same weights would then give other outputs."""
    if own != other:
        raise GenomeError(
            f"The genome evolved with feed_forward = {own}, but this config has feed_forward = "
            f"{other}, which changes what it computes. Set feed_forward = {own}."
        )


@functools.lru_cache(maxsize=16)
def same_pins(own: Substrate, other: Substrate) -> bool:
    """Whether any genes make the same network on both."""
    return (
        (own.k, own.feed_forward) == (other.k, other.feed_forward)
        and np.array_equal(own.driven, other.driven)
        and np.array_equal(own.output_codes, other.output_codes)
    )


def _keeps_places(own: Substrate, other: Substrate) -> bool:
    nested, chosen = own.pin_level > 1, other.recipe
    sides = {
        "input": (own.input_codes, other.input_codes, own.input_shape, other.input_shape),
        "output": (own.output_codes, other.output_codes, own.output_shape, other.output_shape),
    }
    return ("bias_location" in chosen or own.bias_code == other.bias_code) and all(
        f"{side}_locations" in chosen
        or _extends(ours, theirs)
        or (nested and _rescales(len(ours), len(theirs), *shapes))
        for side, (ours, theirs, *shapes) in sides.items()
    )


def _extends(first: Ints, second: Ints) -> bool:
    common = min(len(first), len(second))
    return np.array_equal(first[:common], second[:common])


def _rescales(count: int, new_count: int, shape: Shape, new_shape: Shape) -> bool:
    """Whether these are the same values, sampled more or less finely."""
    if count == new_count or (shape is None) != (new_shape is None):
        return False
    if shape is None or new_shape is None:
        return max(count, new_count) % min(count, new_count) == 0
    return len(shape) == len(new_shape)


def _recipe(substrate: Substrate) -> dict[str, str]:
    recipe = substrate.recipe
    texts = {
        key: " x ".join(map(str, np.atleast_1d(recipe[key])))
        for key in (*_LAYOUT_KEYS, "num_hidden")
        if key in recipe
    }
    return texts | {key: "..." for key in recipe if "location" in key} | {"k": str(substrate.k)}


def _listed(texts: dict[str, str], keys: list[str]) -> str:
    return " and ".join(f"{key} = {texts[key]}" if key in texts else f"no {key}" for key in keys)
