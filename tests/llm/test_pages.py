"""Language models in a report, and behind a server."""

from concurrent.futures import ThreadPoolExecutor

from rt_app.pictures.film import record_film
from rt_app.serve.catalogue import Catalogue
from rt_app.serve.environment import Call, GameEnvironment
from rt_app.setting import choose
from rt_league.config.run_kind import Kind
from rt_llm.rollout.player import LanguagePlayer
from tests.browsing import MARKUP, browsing
from tests.language import BRIEF, Scripted, result, train


def test_a_report_sets_base_sft_and_grpo_side_by_side_and_their_words_stay_text(rt, sft, tmp_path, monkeypatch):
    run = train(tmp_path / "grpo", Kind.GRPO, **BRIEF, grpo_start=str(sft.folder))
    rude = LanguagePlayer(run.game, Scripted(lambda conversation: MARKUP), run.config.llm)
    monkeypatch.setattr(
        "rt_app.report.command.record_film",
        lambda game, name, player, *rest: record_film(game, name, rude if name == "base" else player, *rest),
    )
    reported = result(rt, "report", run.folder, "--episodes=12", "--replays=1")["scores"]
    scores = reported["a random adversary"]
    assert list(reported["a fresh adversary"]) == ["GRPO", "expert"]
    assert list(scores) == ["GRPO", "SFT", "base", "expert", "blind"]
    assert scores["SFT"] == result(rt, "eval", sft.folder, "--episodes=12")["score"]
    with browsing((run.folder / "report.html").as_uri()) as page:
        assert [each.split()[0] for each in page.locator(".film h3").all_inner_texts()] == ["Base", "SFT", "GRPO"]
        assert page.inner_text("h1").startswith("Under attack, the GRPO model ")
        assert page.locator("img#kl").count() == 1
        page.get_by_text("Its own words").first.click()
        assert page.locator(".assistant").first.inner_text() == MARKUP


def test_an_sft_run_has_a_report_without_a_table(rt, both, tmp_path):
    scores = result(
        rt, "report", both.folder, "--episodes=4", "--replays=1", "--no-exploit", "--out", tmp_path / "r.html"
    )["scores"]
    assert list(scores["a random adversary"]) == ["SFT", "base", "expert", "blind"]
    assert "payoff table" not in (tmp_path / "r.html").read_text()


def test_a_model_can_be_the_opponent_of_several_clients_at_once(both):
    name = f"llm:{both.folder}"
    catalogue = Catalogue(choose([name], None, None, [], ("game.",)), [], name, True)

    def truth(episode):
        (env := GameEnvironment(catalogue)).reset(seed=0, episode=episode)
        return env.step(Call(name="stop")).text

    with ThreadPoolExecutor(6) as pool:
        together = list(pool.map(truth, range(12)))
    assert together == list(map(truth, range(12)))
    assert len(set(together)) > 1
