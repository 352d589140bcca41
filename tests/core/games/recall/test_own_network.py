import pytest

from rt_core import InputError, Side, make_game
from rt_core.contract.episodes import Episodes
from rt_core.games.recall.own_network import read_network
from rt_core.games.recall.state import Kind
from tests.playing import seeds, sides

CLEAN = "from,to\nFarm,Mühle\nDairy,Mühle\nMühle,007\n"


@pytest.fixture
def read(tmp_path):
    def read(content):
        path = tmp_path / "network.csv"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_network(path)

    return read


def test_a_sites_kind_follows_from_its_routes(read):
    network = read(CLEAN)
    assert network.names == ("007", "Dairy", "Farm", "Mühle")
    assert network.kinds == (Kind.RETAILER, Kind.SUPPLIER, Kind.SUPPLIER, Kind.PLANT)
    assert network.routes == ((1, 3), (2, 3), (3, 0))


@pytest.mark.parametrize(
    "content",
    [
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace(",", ";"),
        CLEAN.replace(",", "\t"),
        "sep=;\n" + CLEAN.replace(",", ";"),
        "Deliveries, 2026\n\n" + CLEAN + ",\n\n",
        CLEAN.replace("from,to", " From , TO ").replace("Farm,", " Farm\xa0, "),
        CLEAN.replace("ü", "u\u0308"),
        CLEAN + CLEAN + "farm,mühle\nFarm,Farm\n",
        'product,to,from\nx,007,Mühle\n"a, b",Mühle,Farm\n,"Mühle",Dairy',
    ],
)
def test_a_file_as_people_save_it_gives_the_same_network(read, content):
    assert read(content) == read(CLEAN)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "needs the columns from,to"),
        ("source,to\nA,B\n", "needs the columns from,to, but it has 'source,to'"),
        ("from,to,To\nA,B,C\n", "two 'to' columns"),
        ("from,to\nA,A\n", "no row that leads from one site to another"),
        ("from,to\nA,B\nC\n", "row 3: it has no 'to'"),
        ("from,to\n,B\n", "row 2: it has no 'from'"),
        ("from,to\nSmith, Sons,B\n", "row 2: it has more cells than the header"),
        ('from,to\nA,"B\nC,D\n', "is not valid CSV"),
        (CLEAN.encode("utf-16"), "is not UTF-8"),
        ("from,to\n" + "".join(f"{n},{n + 1}\n" for n in range(1000)), "more than 1000 sites"),
    ],
    ids=lambda text: str(text)[:30],
)
def test_a_bad_file_is_refused_with_its_cause(read, content, cause):
    with pytest.raises(InputError, match=cause):
        read(content)


def test_shipment_records_are_a_network_whatever_their_other_columns_hold(read):
    rows = "lot,from,to,quantity,date\n1,Farm,Mühle,some,01/02/2026\n2,Dairy,Mühle,,\n3,Mühle,007,5,soon\n"
    assert read(rows) == read(CLEAN)


@pytest.mark.parametrize(("name", "sites", "routes"), [("cakes", 24, 25), ("baby-tea", 9, 8)])
def test_public_networks_are_played_under_their_own_names(shared, name, sites, routes):
    path = shared / "data" / "networks" / f"{name}.csv"
    network, game = read_network(path), make_game("recall", network=path)
    assert (len(network.names), len(network.routes)) == (sites, routes)
    episodes = Episodes(game, seeds(100))
    assert all(name in game.texts[Side.INVESTIGATOR].brief(episodes.state.notebook, 0) for name in network.names)
    assert episodes.play(sides(game)).score.mean() > 0.7
