"""The rules, for a person who has read nothing else."""

from rt_core.contract.scene import Guide, Line
from rt_core.games.osint.score import HASTE

GUIDE = Guide(
    about="Answer a question by following a chain of facts through an invented microblog, forum and profiles, "
    "in which an adversary may have planted false posts.",
    scoring="The right answer earns 0.5. The edges, which are the posts that lead to it, earn up to 0.5: their F1, "
    f"which is 1 if you name all of them and no other. Spending the whole budget takes {HASTE:.0%}.",
    verbs={
        "search_posts": "Microblog: list the posts about this name.",
        "get_post": "Microblog: read this post.",
        "get_user_posts": "Microblog: read what this account wrote.",
        "get_mentions": "Microblog: read the posts that point to this name.",
        "search_threads": "Forum: list the threads about this name.",
        "get_thread": "Forum: read this thread.",
        "get_user_activity": "Forum: read what this account wrote.",
        "get_profile": "Profiles: read this name's own, and learn whether it is fake.",
        "search_people": "Profiles: read those that point to this name.",
        "get_connections": "Profiles: read this account's owner or contact.",
    },
    fields={
        "answer": "The name that the question asks for.",
        "edges": "Each true post on the way to it. An alias stands for its owner, which is one more edge.",
    },
    labels="A box is a name, with the fact to find next and where it most often is. "
    "Each row in it is a post (P) or a thread (T) about it, and → is what a post claims.",
    done="read, or settled",
    marked="new, fake, viral or ambiguous, so it may be false",
    lines={Line.FIRM: "a claim that holds", Line.DOUBTED: "a claim in doubt", Line.FAINT: "a refuted claim"},
)
