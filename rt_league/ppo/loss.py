"""PPO's clipped objective, with a supervised loss on the belief and a KL penalty towards a magnet.

    L = -E[min(r A, clip(r) A)] + c_v (V - G)^2 - c_e H + c_m KL(pi || magnet) + c_b L_belief,  r = pi(a) / pi_old(a)

An action's log-probability, entropy and KL are the sums over its parts. RLlib's own PPO loss would need
the old logits of every slot, which are far larger than the rest of a step.
"""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional

from rt_core import Form, Layout
from rt_league.models.network import MASKED, Network, Reading
from rt_league.ppo.schedules import Rates
from rt_league.rollout.sample_batch import Columns, Minibatch

VALUE_WEIGHT = 5.0
BELIEF_WEIGHT = 1.0
WHOLE = 1.05
"""The target for a fraction of 1. The verdict clamps at 1, so a small miss either way still names the whole.

Overshooting must have a loss too, or the activations run away and the averaged weights overstate every fraction.
"""


class ActionEvaluation(NamedTuple):
    """What today's network says of recorded steps."""

    logp: Tensor
    entropy: Tensor
    value: Tensor
    belief_loss: Tensor
    distributions: Sequence[Tensor] = ()
    """For each part of the action, the log-probabilities of all of its options."""


class Losses(NamedTuple):
    total: Tensor
    policy_loss: Tensor
    value_loss: Tensor
    belief_loss: Tensor
    entropy: Tensor
    kl: Tensor
    clip_fraction: Tensor
    magnet_kl: Tensor
    log_barrier: Tensor


def evaluate_actions(
    network: Network, minibatch: Minibatch[Tensor], precision: torch.dtype = torch.float32
) -> ActionEvaluation:
    reading = network.read(minibatch.graph, precision)
    steps, actions = minibatch.steps, minibatch.steps.actions
    logp, entropy = _logp_and_entropy(reading.opening, steps.opening)
    distributions = [reading.opening.log_softmax(1)]
    for position in range(1, network.layout.arity):
        logits = network.argument(reading, actions, position, steps.options[:, position - 1])
        more_logp, more_entropy = _logp_and_entropy(logits, actions[:, 1 + position])
        logp, entropy = logp + more_logp, entropy + more_entropy
        distributions.append(logits.log_softmax(1))
    belief_loss = _belief_loss(network.layout, reading, steps)
    return ActionEvaluation(logp, entropy, reading.value(steps.standing), belief_loss, distributions)


def ppo_losses(
    now: ActionEvaluation, steps: Columns[Tensor], rates: Rates, magnet: ActionEvaluation | None = None
) -> Losses:
    clip = rates.clip

    def mean(values: Tensor) -> Tensor:
        return _masked_mean(values, steps.acted)

    log_ratio = (now.logp - steps.logp) * steps.acted
    ratio = log_ratio.exp()
    policy = -mean(torch.minimum(ratio * steps.advantages, ratio.clamp(1 - clip, 1 + clip) * steps.advantages))
    value = mean((now.value - steps.value_targets) ** 2)
    entropy = mean(now.entropy)
    total = policy + VALUE_WEIGHT * value - rates.entropy * entropy + BELIEF_WEIGHT * now.belief_loss
    pull = _magnet_kl(now, magnet, steps.acted) if magnet else total.new_zeros(())
    barrier = _log_barrier(now, steps) if rates.log_barrier else total.new_zeros(())
    total = total + rates.magnet * pull + rates.log_barrier * barrier
    kl = mean(ratio - 1 - log_ratio)
    clipped = mean((ratio - 1).abs() > clip)
    return Losses(total, policy, value, now.belief_loss, entropy, kl, clipped, pull, barrier)


def _log_barrier(now: ActionEvaluation, steps: Columns[Tensor]) -> Tensor:
    """Minus the sum of all legal options' log-probabilities. Unlike the entropy's, its pull does not fade near 0."""
    by_part = torch.stack([(logp * (logp > MASKED / 2)).sum(1) for logp in now.distributions])
    return -_masked_mean(by_part.sum(0), steps.acted)


def _magnet_kl(now: ActionEvaluation, magnet: ActionEvaluation, acted: Tensor) -> Tensor:
    """KL(policy || magnet), exactly over each part's options, given the earlier parts that were played."""
    pairs = zip(now.distributions, magnet.distributions, strict=True)
    by_part = torch.stack([(own.exp() * (own - other)).sum(1) for own, other in pairs])
    return _masked_mean(by_part.sum(0), acted)


def _logp_and_entropy(logits: Tensor, picked: Tensor) -> tuple[Tensor, Tensor]:
    logp = logits.log_softmax(1)
    return logp.gather(1, picked[:, None])[:, 0], -(logits.softmax(1) * logp).sum(1)


def _belief_loss(layout: Layout, reading: Reading, steps: Columns[Tensor]) -> Tensor:
    """Log loss on what each field names. Fractions get an absolute loss, whose optimum is the median."""
    loss = reading.belief.new_zeros(())
    fields = (reading.belief, reading.fraction, reading.graph.eligible > 0, steps.answer)
    for field, logits, fraction, eligible, answer in zip(layout.fields, *(f.unbind(1) for f in fields), strict=True):
        named = answer > 0
        if field.form is Form.ONE:
            # Several answers may be right, or none that the notebook can name yet.
            right = ((logits.softmax(1) * named).sum(1) + 1e-9).log()
            loss = loss - 0.2 * _masked_mean(right, named.any(1))
            continue
        # Padding is masked and not named, so it adds nothing.
        errors = functional.binary_cross_entropy_with_logits(logits, named.float(), reduction="sum")
        loss = loss + errors / eligible.sum().clamp(min=1)
        if field.form is Form.FRACTION:
            loss = loss + _masked_mean(fraction_error(fraction, answer), named)
    return loss


def fraction_error(fraction: Tensor, answer: Tensor) -> Tensor:
    return (fraction - torch.where(answer >= 1, WHOLE, answer)).abs()


def _masked_mean(values: Tensor, mask: Tensor) -> Tensor:
    return (values * mask).sum() / mask.sum().clamp(min=1)
