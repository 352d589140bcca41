"""Random numbers that belong to one episode, so that it never depends on the rest of its batch.

The generator is SplitMix64. Its whole state is one integer, which a kernel holds as a one-element
slice: `dice = seeds[b : b + 1]`.
"""

import numpy as np

from rt_core.arrays import Bools, Floats, Ints, Seeds
from rt_core.kernels import inner, kernel

_STRIDE = np.uint64(0x9E3779B97F4A7C15)


@inner
def _scramble(state: np.uint64) -> np.uint64:
    state = (state ^ (state >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    state = (state ^ (state >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return state ^ (state >> np.uint64(31))


@inner
def uniform(dice: Seeds) -> float:
    """A draw from [0, 1)."""
    dice[0] += _STRIDE
    return float(_scramble(dice[0]) >> np.uint64(11)) * 2.0**-53


@inner
def between(dice: Seeds, low: float, high: float) -> float:
    return low + (high - low) * uniform(dice)


@inner
def below(dice: Seeds, count: int) -> int:
    """A draw from 0 to `count - 1`."""
    return int(uniform(dice) * count)


@inner
def deal_from(dice: Seeds, deck: Ints, cards: int, count: int) -> None:
    """Put `count` different draws from 0 to `cards - 1` on top of `deck`, which has room for all the cards."""
    for card in range(cards):
        deck[card] = card
    for place in range(count):
        other = place + below(dice, cards - place)
        deck[place], deck[other] = deck[other], deck[place]


def branch(seeds: Seeds, keys: Ints | int) -> Seeds:
    """New seeds, unrelated to the old ones and to those of any other key."""
    branched = np.empty(len(seeds), np.uint64)
    branched[:] = keys
    _branch(np.array(seeds, np.uint64), branched)
    return branched


def uniforms(seeds: Seeds, count: int) -> Floats:
    """`count` uniform draws from [0, 1) for each of `seeds` [rows]: [rows, count]. The seeds are not changed."""
    draws = np.empty((len(seeds), count))
    _fill(seeds.copy(), draws)
    return draws


def draw(weights: Floats | Bools, rolls: Floats) -> Ints:
    """Sample a column [rows] in proportion to `weights` [rows, options], given uniform `rolls` [rows]."""
    picked = np.empty(len(rolls), np.int64)
    _draw(weights, rolls, picked)
    return picked


@kernel
def _draw(weights: Floats | Bools, rolls: Floats, picked: Ints) -> None:
    for i in range(len(rolls)):
        total = 0.0
        for weight in weights[i]:
            total += weight
        edge, passed = 0.0, 0
        for weight in weights[i]:
            edge += weight
            passed += edge <= rolls[i] * total
        picked[i] = passed % weights.shape[1]  # with no weight at all, the first


@kernel
def _branch(seeds: Seeds, keys: Seeds) -> None:
    for i in range(len(seeds)):
        keys[i] = _scramble(_scramble(seeds[i] + _STRIDE) + keys[i] * _STRIDE)


@kernel
def _fill(seeds: Seeds, draws: Floats) -> None:
    for i in range(len(seeds)):
        for j in range(draws.shape[1]):
            draws[i, j] = uniform(seeds[i : i + 1])
