"""Bad input exits with 2 and one line that names the cause, and leaves nothing behind."""

import shlex

import pytest

FILES = {
    "broken.toml": "[league\nrounds = 2",
    "typo.toml": "[leage]\nrounds = 2",
    "flat.toml": "league = 3",
    "columns.csv": "source,target\nA,B\n",
    "junk/run.json": "not JSON",
    "notes/keep.txt": "mine",
}


def contents(folder):
    return {path: path.read_bytes() if path.is_file() else None for path in folder.rglob("*")}


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("train smoke --set league.round=2", "unknown key 'league.round'; did you mean 'league.rounds'?"),
        ("train smoke --set game.nois=0.1", "unknown key 'game.nois'; did you mean 'game.noise'?"),
        ("train smoke --set leage.rounds=2", "did you mean 'league.rounds'?"),
        ("train typo.toml", "unknown key 'leage'; did you mean 'league'?"),
        ("train flat.toml", "league = 3"),
        ("train smoke --set league.rounds=0", "league.rounds = 0: Input should be greater than or equal to 1"),
        ("train smoke --set league.rounds=true", "league.rounds = True"),
        ("train smoke --set adversary.learning_rate=nan", "adversary.learning_rate = nan"),
        ("train smoke --set league.scheme=best", "'league', 'psro', 'selfplay' or 'fixed'"),
        (
            "train smoke --set league.tremble=0.9 --set league.sparring=0.2",
            "tremble and sparring are shares of the same moves",
        ),
        ("train smoke --set game.noise=2", "game.noise = 2"),
        ("train smoke --set game.budget=4", "a budget of 4 cannot show the truth"),
        ("train smoke --set league.rounds", "must be KEY=VALUE"),
        ("train broken.toml", "broken.toml is not valid TOML"),
        ("train absent.toml", "neither a config file nor a preset: audit, kuhn, "),
        ("train smoke --set game.name=chess", "unknown game 'chess'; choose from"),
        ("train smoke --set game.level=herd", "did you mean 'hard'?"),
        ("train smoke --set game.network=columns.csv", "needs the columns from,to"),
        ("train smoke --set game.network=absent.csv", "absent.csv does not exist"),
        ("train smoke --out notes", "notes already exists"),
        ("train smoke --out notes/keep.txt", "already exists"),
        ("train smoke --out notes/keep.txt/run", "Not a directory"),
        ("train smoke --set league.active=2", "league.active = 2 leaves no room"),
        ("train smoke --set league.investigators=[\\'exprt\\']", "'exprt' is none of the scripts"),
        ("train path --set curriculum.kind=none --set curriculum.stages=[{nodes=5}]", "stages has no effect"),
        ("train path --set game.level=unseen --set game.nodes=9", "nothing trains on a held-out level of path"),
        ("train osint --set game.swarm=4", "seats that keep separate notebooks"),
        ("train mystery --set game.level=boscombe-valley", "nothing trains on a held-out level of mystery"),
        ("llm data llm-smoke --out x --set game.name=mystery --set game.level=speckled-band", "held-out level"),
        ("train path --set curriculum.kind=ladder --set curriculum.stages=[{level=\\'unseen\\'}]", "held-out level"),
        ("train path --set curriculum.kind=ladder --set curriculum.stages=[{nodes=13}]", "held-out level"),
        (
            "train smoke --set curriculum.kind=ladder --set game.concealments=5",
            "the curriculum's stage {'level': 'easy'}",
        ),
        ("train path --set game.nodes=1", "game.nodes = 1"),
        ("check chess", "unknown game 'chess'"),
        ("check path --set game.noise=1", "unknown key 'game.noise'"),
        ("compare", "name a player"),
        ("compare --board absent", "there is no leaderboards/absent.json"),
        ("compare expert --board ../up", "a leaderboard's name"),
        ("compare expert exprt --board new", "'exprt' is neither"),
        ("compare expert --sweep game.noise", "a sweep must be"),
        ("compare expert --sweep game.noise=0.1,2", "game.noise = 2"),
        ("compare expert --sweep game.noise=", "0 combinations"),
        ("compare expert --sweep noise=0.1", "noise cannot be swept"),
        ("compare expert --sweep game.name=path", "game.name cannot be swept"),
        ("compare expert --csv absent/rows.csv", "no such folder"),
        ("compare expert --csv notes/keep.txt", "must end in .csv"),
        ("compare expert --set exploit.updates=3", "exploit.updates has no effect"),
        ("resume notes", "notes is not a run"),
        ("resume absent", "absent is not a run"),
        ("league junk", "run.json is damaged"),
        ("eval notes", "notes is not a run"),
        ("eval greedy", "neither a run's folder nor one of recall's investigator scripts"),
        ("eval expert --against expert", "adversary scripts: random, greedy"),
        ("eval expert --game chess", "unknown game 'chess'"),
        ("eval expert --set league.rounds=2", "league.rounds has no effect"),
        ("exploit notes", "notes is not a run"),
        ("play expert --level nightmare", "unknown recall level 'nightmare'"),
    ],
)
def test_bad_input_is_named(rt, tmp_path, monkeypatch, command, cause):
    for name, content in FILES.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(content)
    monkeypatch.chdir(tmp_path)
    before = contents(tmp_path)
    code, out, err = rt(*shlex.split(command), "--json")
    assert (code, out, err.count("\n")) == (2, "", 1)
    assert cause in err
    assert contents(tmp_path) == before


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("train smoke --out {}", "training never overwrites"),
        ("resume {} --set learner.clip=0.1", "learner.clip cannot change"),
        ("resume {} --set league.rounds=2", "3 are played already"),
        ("eval {}:i9", "'i9'"),
        ("eval {}:a1", "'a1'"),
    ],
)
def test_a_run_is_not_harmed_by_a_bad_command(rt, smoke, command, cause):
    before = contents(smoke[0])
    code, _, err = rt(*(word.format(smoke[0]) for word in command.split()))
    assert code == 2
    assert cause in err
    assert contents(smoke[0]) == before
