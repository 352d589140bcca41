"""Rewards and advantages, as pure functions. Arrays are [steps, episodes], and `acted` says where an episode moved."""

from math import comb

import numpy as np

from rt_core.arrays import Bools, Floats


def shaped_rewards(potentials: Floats, final: Floats, acted: Bools) -> Floats:
    """Potential-based shaping, Φ(s') - Φ(s), where the potential after an episode's last move is its `final` reward.

    So an episode's rewards add up to its final reward less its first potential.
    """
    rewards = np.zeros_like(potentials)
    following = final
    for step in reversed(range(len(potentials))):
        rewards[step] = (following - potentials[step]) * acted[step]
        following = np.where(acted[step], potentials[step], following)
    return rewards


def gae(rewards: Floats, values: Floats, acted: Bools, discount: float, gae_lambda: float) -> Floats:
    """Generalised advantage estimation (Schulman and others, 2016): A = r + discount (V' + gae_lambda A') - V.

    Every episode is played to its end, so nothing is bootstrapped after its last move.
    """
    advantages = np.zeros_like(rewards)
    ahead = np.zeros(rewards.shape[1], rewards.dtype)
    for step in reversed(range(len(rewards))):
        advantages[step] = (rewards[step] + discount * ahead - values[step]) * acted[step]
        ahead = np.where(acted[step], values[step] + gae_lambda * advantages[step], ahead)
    return advantages


def leave_one_out(rewards: Floats) -> Floats:
    """Advantages [worlds, tries]: each reward less the mean of the other tries on its world.

    The tries share the investigator's random numbers, so the baseline cancels its luck as well as the world's.
    """
    others: Floats = (rewards.sum(axis=1, keepdims=True) - rewards) / (rewards.shape[1] - 1)
    return rewards - others


def explained_variance(values: Floats, targets: Floats) -> float:
    """1 for a critic that predicts its targets, and 0 for one that does no better than their mean."""
    return float(1 - np.var(targets - values) / np.var(targets)) if len(targets) and np.var(targets) else 0.0


def best_of(rewards: Floats, k: int) -> Floats:
    """Advantages [worlds, tries] for the expected best reward of `k` tries, as in pass@k training.

    Each is what a try adds to the best of `k - 1` others, averaged over every choice of those and then centred.
    Repeating a good move adds nothing, so a policy that learns from these stays varied.
    """
    tries = rewards.shape[1]
    is_their_best = np.array([comb(rank, k - 2) for rank in range(tries)]) / comb(tries - 1, k - 1)
    added: Floats = np.maximum(rewards[:, :, None] - np.sort(rewards, axis=1)[:, None], 0) @ is_their_best
    centred: Floats = added - added.mean(axis=1, keepdims=True)
    return centred
