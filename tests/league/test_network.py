import pickle
from contextvars import copy_context
from dataclasses import replace

import numpy as np
import pytest
import torch

from rt_core import STOP, Side, make_game
from rt_core.contract.episodes import Episodes
from rt_core.games.recall.state import Tactic
from rt_league.models import message_passing
from rt_league.models.batching import Packed, pack, to_slots
from rt_league.models.compaction import focus_on
from rt_league.models.device import playing_device
from rt_league.ppo.muon import Muon
from tests.networks import untrained
from tests.playing import concealed, seeds, sides

GAME = make_game("recall", "hard")


def midway(game, count):
    episodes, expert = concealed(game, count), sides(game)[Side.INVESTIGATOR]
    for _ in range(3):
        turn = episodes.next_turn()
        episodes.advance(turn, expert.act(turn))
    return episodes.last_turn()


def packed(turn):
    layout = turn.view.layout
    return Packed._make(map(torch.from_numpy, pack(focus_on(turn.observation, layout), layout)))


@pytest.mark.parametrize("send", [message_passing._send_on_cpu, message_passing._send], ids=["on a CPU", "on a GPU"])
def test_messages_and_their_gradients_equal_those_of_a_dense_matrix(send, monkeypatch):
    monkeypatch.setattr(message_passing, "_send_on_cpu", send)
    turn = midway(GAME, 3)
    seen, whole = turn.observation, packed(turn)
    size = len(whole.owners) * 6
    dense = torch.zeros(size, size)
    numbers = {place: n for n, place in enumerate(zip(whole.owners.tolist(), whole.entity_slots.tolist(), strict=True))}
    for row, (links, count) in enumerate(zip(seen.links, seen.link_counts, strict=True)):
        for sender, receiver, kind in links[:count].tolist():
            if not seen.idle[row, [sender, receiver]].any():
                tail, head = numbers[row, sender] * 6 + 2 * kind, numbers[row, receiver] * 6 + 2 * kind + 1
                dense[tail, head] += 1
                dense[head, tail] += 1
    dense /= dense.sum(1, keepdim=True).clamp(min=1).sqrt()

    messages = torch.randn(len(whole.owners), 6, 2, generator=torch.manual_seed(0), requires_grad=True)
    ours, expected = message_passing.exchange(whole, messages), (dense @ messages.view(size, 2)).view(-1, 6, 2)
    torch.testing.assert_close(ours, expected)
    torch.testing.assert_close(*(torch.autograd.grad((heard**3).sum(), messages)[0] for heard in (ours, expected)))


def test_sums_within_rows_have_the_right_gradient():
    whole = packed(midway(GAME, 2))
    values = torch.randn(len(whole.owners), 2, dtype=torch.float64, generator=torch.manual_seed(0), requires_grad=True)
    torch.testing.assert_close(message_passing.total(whole, values)[1], values[whole.first[1] :].sum(0))
    assert torch.autograd.gradcheck(
        lambda each: message_passing.spread(whole, message_passing.total(whole, each) ** 2), values
    )


def test_an_episode_is_read_the_same_alone_as_in_a_batch():
    player, turn = untrained(GAME, Side.INVESTIGATOR), midway(GAME, 20)
    row = int(turn.observation.entities.argmin())
    alone = turn.select(np.array([row]))
    assert player.chances(alone)[0] == pytest.approx(player.chances(turn)[row], abs=1e-6)
    for name, belief in player.decide(turn).belief.items():
        assert player.decide(alone).belief[name][0] == pytest.approx(belief[row], abs=1e-6)


def test_a_network_gives_all_its_chances_to_what_is_legal_and_not_idle():
    turn = midway(GAME, 20)
    chances, seen = untrained(GAME, Side.INVESTIGATOR).chances(turn), turn.observation
    assert np.array_equal(chances[:, 1:] > 0, seen.legal[:, 1:] & ~seen.idle[:, None])
    assert (chances[:, STOP, 0] > 0).all()
    assert chances.sum(axis=(1, 2)) == pytest.approx(1, abs=1e-5)


@pytest.mark.parametrize("temperature", [0, 1e-30, 0.5])
def test_a_temperature_sharpens_the_chances_and_the_moves_follow_them(temperature):
    player, turn = untrained(GAME, Side.INVESTIGATOR), midway(GAME, 1).select(np.zeros(4000, int))
    turn = replace(turn, luck=seeds(4000))
    plain, cooled = player.chances(turn)[0], replace(player, temperature=temperature)
    expected = plain**2 if temperature == 0.5 else plain == plain.max()
    assert cooled.chances(turn)[0] == pytest.approx(expected / expected.sum(), abs=1e-6)
    played = np.zeros(plain.shape)
    np.add.at(played, tuple(cooled.act(turn).T[:2]), 1 / 4000)
    assert played == pytest.approx(expected / expected.sum(), abs=0.02)


def test_an_idle_entity_means_nothing_to_the_network():
    player, turn = untrained(GAME, Side.INVESTIGATOR), midway(GAME, 20)
    before, seen = player.chances(turn), turn.observation
    assert seen.idle.any(axis=1).all()
    seen.features[seen.idle] = np.nan
    assert np.array_equal(player.chances(turn), before)
    assert not player.decide(turn).belief["notify"][:, : seen.idle.shape[1]][seen.idle].any()


@pytest.mark.parametrize("side", Side)
def test_a_network_stops_where_every_entity_is_idle(side):
    episodes = Episodes(GAME, seeds(4))
    turn = episodes.next_turn() if side is Side.ADVERSARY else episodes.last_turn()
    turn.observation.idle[:] = True
    assert not untrained(GAME, side).act(turn).any()


def test_a_later_argument_may_name_an_idle_entity():
    turn = Episodes(GAME, seeds(64)).next_turn()
    seen = turn.observation
    seen.idle[:] = ~seen.legal[:, Tactic.MIX]
    actions = untrained(GAME, Side.ADVERSARY).act(turn)
    assert turn.allows(actions).all()
    assert seen.idle[np.arange(64), actions[:, 2]][actions[:, 0] == Tactic.MIX].any()


@pytest.mark.parametrize("part", ["features", "links", "summary", "legal", "eligible", "idle"])
def test_rows_share_a_scene_only_if_they_agree_in_everything(part):
    turn = midway(GAME, 1).select(np.zeros(3, int))
    seen, slot = turn.observation, int(turn.observation.idle[0].argmin())
    assert packed(turn).scenes.tolist() == [0, 0, 0]
    if part == "links":
        seen.links[1, :, :2] = seen.links[0, :, 1::-1]
    else:
        place = {"features": (slot, 3), "summary": (3,), "idle": (slot,)}.get(part, (3, slot))
        getattr(seen, part)[1][place] = not getattr(seen, part)[1][place]
    assert packed(turn).scenes.tolist() == [0, 1, 0]


def test_equal_rows_share_a_scene_however_far_apart_they_stand():
    turn = midway(GAME, 40)
    once = packed(turn).scenes.tolist()
    assert len(set(once)) == 40
    assert packed(turn.select(np.tile(np.arange(40), 3))).scenes.tolist() == once * 3


def test_a_position_means_nothing_to_the_network():
    player, turn = untrained(GAME, Side.INVESTIGATOR), midway(GAME, 1)
    seen = turn.observation
    order = np.random.default_rng(0).permutation(seen.features.shape[1])
    links = np.concatenate([order.argsort()[seen.links[..., :2]], seen.links[..., 2:]], axis=2).astype(np.int16)
    eligible = np.concatenate([seen.eligible[:, :3, order], seen.eligible[:, 3:]], axis=1)
    moved = seen._replace(features=seen.features[:, order], links=links, eligible=eligible, idle=seen.idle[:, order])
    shuffled = replace(turn, observation=moved)
    for name in ("quarantine", "notify", "source"):
        ours, theirs = (player.decide(each).belief[name][0] for each in (turn, shuffled))
        assert theirs[: len(order)] == pytest.approx(ours[order], abs=1e-6)


def test_muon_takes_the_steps_that_torchs_own_takes():
    shapes = [(8, 5), (4, 12), (6, 6)]
    ours, theirs = ([torch.zeros(shape, requires_grad=True) for shape in shapes] for _ in range(2))
    reference = torch.optim.Muon(theirs, lr=1, weight_decay=0.3, momentum=0.9, adjust_lr_fn="match_rms_adamw")
    optimisers, generator = (Muon(ours, lr=1, weight_decay=0.3), reference), torch.manual_seed(0)
    for _ in range(3):
        for own, other in zip(ours, theirs, strict=True):
            own.grad = torch.randn(own.shape, generator=generator)
            other.grad = own.grad.clone()
        for optimiser in optimisers:
            optimiser.step()
    torch.testing.assert_close(ours, theirs, atol=0.04, rtol=0)  # theirs rounds to bfloat16
    assert ours[0].abs().max() > 0.4


@pytest.mark.parametrize("level", ["easy", "large", "unseen"])
def test_one_pair_of_networks_plays_every_level_within_the_masks(level):
    game = make_game("recall", level)
    outcome = Episodes(game, seeds(8)).play({side: untrained(GAME, side) for side in Side})
    assert outcome.verbs[Side.INVESTIGATOR][:, 1:].any()
    assert (outcome.verdict.fields["source"].sum(axis=1) == 1).all()
    assert not outcome.verdict.fields["source"][:, game.settings.sites :].any()


@pytest.mark.parametrize("link", [(0, 999, 0), (-1, 0, 0), (0, 1, 3), (0, 1, -1)])
def test_a_stray_link_is_refused(link):
    turn = midway(GAME, 2)
    turn.observation.links[1, 0] = link
    with pytest.raises(ValueError, match="a link names"):
        packed(turn)


@pytest.mark.parametrize("counts", ["entities", "link_counts"])
def test_a_count_past_the_views_room_is_refused(counts):
    turn = midway(GAME, 2)
    getattr(turn.observation, counts)[1] = 10_000
    with pytest.raises(ValueError, match="than it has room for"):
        packed(turn)


def test_a_mask_past_a_fields_choices_writes_nothing_outside_its_row():
    spread = np.zeros((2, 2), np.float32)
    to_slots(np.ones((1, 3), np.float32), np.array([[1, 2, 3]], np.int32), np.array([0, 0, 1, 2], np.int16), 0, spread)
    assert spread.tolist() == [[1, 1], [0, 0]]


def test_mixed_precision_gives_nearly_the_same_gradient_in_float32():
    network, whole = untrained(GAME, Side.INVESTIGATOR).network.requires_grad_(), packed(midway(GAME, 256))
    full, mixed = (
        torch.autograd.grad(network.read(whole, precision).opening.log_softmax(1)[:, 1].sum(), network.embed.weight)[0]
        for precision in (torch.float32, torch.bfloat16)
    )
    assert mixed.dtype is torch.float32
    assert 0 < (mixed - full).norm() < 0.1 * full.norm()


def test_a_copy_on_another_device_reads_the_same():
    def chances():
        playing_device.set("cpu:0")
        return player.chances(turn)

    player, turn = untrained(GAME, Side.INVESTIGATOR), midway(GAME, 8)
    assert copy_context().run(chances) == pytest.approx(player.chances(turn), abs=1e-4)
    assert np.array_equal(pickle.loads(pickle.dumps(player)).chances(turn), player.chances(turn))
