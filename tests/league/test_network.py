import numpy as np
import pytest
import torch

from rt_core import Episodes, Side, make_game
from rt_league.graph import Graph, Seen
from tests.networks import untrained
from tests.playing import concealed, seeds, sides

GAME = make_game("recall", "hard")


def midway(game, count):
    episodes, expert = concealed(game, count), sides(game)[Side.INVESTIGATOR]
    for _ in range(3):
        turn = episodes.next_turn()
        episodes.advance(turn, expert.act(turn))
    return episodes.last_turn()


def test_messages_and_their_gradients_equal_those_of_a_dense_matrix():
    seen = Seen.of(midway(GAME, 3).observation)
    graph = Graph(seen, 3)
    size = len(graph.row) * graph.ports
    dense = torch.zeros(size, size)
    for first, links, count in zip(graph.first, seen.links, seen.link_counts, strict=True):
        for sender, receiver, kind in links[:count].tolist():
            tail, head = (first + sender) * 6 + 2 * kind, (first + receiver) * 6 + 2 * kind + 1
            dense[tail, head] += 1
            dense[head, tail] += 1
    dense /= dense.sum(1, keepdim=True).clamp(min=1).sqrt()

    messages = torch.randn(len(graph.row), 12, generator=torch.manual_seed(0), requires_grad=True)
    ours, expected = graph.exchange(messages), (dense @ messages.view(size, 2)).view(-1, 12)
    torch.testing.assert_close(ours, expected)
    torch.testing.assert_close(*(torch.autograd.grad((heard**3).sum(), messages)[0] for heard in (ours, expected)))


def test_sums_within_rows_have_the_right_gradient():
    graph = Graph(Seen.of(midway(GAME, 2).observation), 3)
    values = torch.randn(len(graph.row), 2, dtype=torch.float64, generator=torch.manual_seed(0), requires_grad=True)
    torch.testing.assert_close(graph.total(values)[1], values[graph.first[1] :].sum(0))
    assert torch.autograd.gradcheck(lambda each: graph.spread(graph.total(each) ** 2), values)


def test_an_episode_is_read_the_same_alone_as_in_a_batch():
    player, seen = untrained(GAME, Side.INVESTIGATOR), midway(GAME, 20).observation
    row = int(seen.entities.argmin())
    slots = seen.entities[row]
    whole = player.read(Seen.of(seen))
    alone = player.read(Seen.of(seen.select(np.array([row])).window(1, slots, seen.link_counts[row])))
    assert slots < whole.graph.slots
    torch.testing.assert_close(alone.belief[0], whole.belief[row, :, :slots])
    torch.testing.assert_close(alone.opening.view(4, -1), whole.opening[row].view(4, -1)[:, :slots])


def test_a_position_means_nothing_to_the_network():
    player, turn = untrained(GAME, Side.INVESTIGATOR), midway(GAME, 1)
    seen = Seen.of(turn.observation)
    order = torch.randperm(seen.features.shape[1], generator=torch.manual_seed(0))
    links = torch.cat([order.argsort()[seen.links[..., :2].long()], seen.links[..., 2:]], dim=2)
    shuffled = seen._replace(features=seen.features[:, order], links=links, eligible=seen.eligible[..., order])
    torch.testing.assert_close(player.read(shuffled).belief[:, :3], player.read(seen).belief[:, :3, order])


@pytest.mark.parametrize("level", ["easy", "large", "unseen"])
def test_one_pair_of_networks_plays_every_level_within_the_masks(level):
    game = make_game("recall", level)
    outcome = Episodes(game, seeds(8)).play({side: untrained(GAME, side) for side in Side})
    assert outcome.verbs[Side.INVESTIGATOR][:, 1:].any()
    assert (outcome.verdict.fields["source"].sum(axis=1) == 1).all()
    assert not outcome.verdict.fields["source"][:, game.settings.sites :].any()
