"""One seat's notebook in words."""

from rt_core.arrays import NONE, Record
from rt_core.contract.layout import names
from rt_core.games.osint.schema import NODE_KINDS, Kind, Lookup, Platform, Question, Role
from rt_core.games.osint.state import RECENT, Notebook
from rt_core.games.osint.swarm import open_lookups
from rt_core.games.osint.wording import PLATFORMS, RELATIONS, Wording
from rt_core.kernels import in_python


class Prose:
    def __init__(self, words: Wording, known: Notebook, row: int) -> None:
        self.words, self.case = words, known.case[row]
        self.trails, self.notes = known.trails[row, : self.case.trails], known.notes[row, : self.case.notes]

    def label(self, entry: int) -> str:
        return self.words.label(self.notes[entry])

    def edge(self, entry: int) -> tuple[str, str, str]:
        note = self.notes[entry]
        return self.label(note.subject), RELATIONS[note.relation], self.label(note.object)

    def relations(self) -> list[str]:
        """Those that the question, a thread or a post has named."""
        asked = [name for trail in self.trails for name in self._relations(trail, trail.length)]
        topics = self.notes[(self.notes.kind >= NODE_KINDS) & (self.notes.relation != NONE)]
        return asked + [RELATIONS[each] for each in topics.relation]

    def task(self) -> list[str]:
        about = [self.label(trail.anchor) for trail in self.trails]
        if self.case.question == Question.EVENT:
            about[0] = self._describe(self.trails[0], self.trails[0].length - 1)
        lines = [f"{self.words.questions[self.case.question].format(*about)} The answer is"]
        return lines + [self._trail(each) for each in self.trails]

    def subtask(self) -> list[str]:
        if self.case.role == Role.REASONER:
            return []
        role, trail = int(self.case.role), int(self.case.trail)
        open_to = [self.words.label(note) for note in self.notes if in_python(open_lookups)(note, role, trail)]
        part = f"You are a swarm's {names(Role)[role]}, on trail {trail + 1}, and give no verdict."
        return [f"{part} Look up: {', '.join(open_to)}."]

    def recent(self) -> list[str]:
        moves = range(max(self.case.moves - RECENT, 0), self.case.moves)
        made = [self._made(lookup, entry) for lookup, entry in self.case.recent[[n % RECENT for n in moves]]]
        return [f"Your last lookups: {', '.join(made)}."] if made else []

    def findings(self, shared: bool | None = None, latest: bool = False) -> list[str]:
        """A line for each thread, post and checked account: all, or the seat's own, or its team's."""
        told = (self.notes.stamp == self.case.moves) if latest else (self.notes.stamp != NONE)
        return [
            self.line(note) for note in self.notes[told if shared is None else told & (self.notes.shared == shared)]
        ]

    def _trail(self, trail: Record) -> str:
        return f"- {self._describe(trail, trail.length)}{self._haunt(trail.anchor)}"

    def _made(self, lookup: int, entry: int) -> str:
        return f"{names(Lookup)[lookup]} {self.label(entry)}"

    def _relations(self, trail: Record, length: int) -> list[str]:
        return [RELATIONS[each] for each in trail.relations[:length]] if trail.length else ["owner"]

    def _describe(self, trail: Record, length: int) -> str:
        relations = self._relations(trail, length)
        return "".join(f"the {relation} of " for relation in reversed(relations)) + self.label(trail.anchor)

    def _haunt(self, entry: int) -> str:
        return f" [{PLATFORMS[self.notes[entry].haunt]}]"

    def line(self, note: Record) -> str:
        words = self.words
        if note.kind < NODE_KINDS:
            return f"{words.name(note)} is {'fake' if note.fake else 'genuine'}."
        subject = self.label(note.subject)
        topic = (
            f"{subject} ({words.heated})" if note.relation == NONE else f"the {RELATIONS[note.relation]} of {subject}"
        )
        if note.kind == Kind.THREAD:
            return f"{words.label(note)} is on {topic}."
        source = "A profile" if note.platform == Platform.PROFILES else self._source(note)
        if note.object == NONE:
            return f"{source} is on {topic}{f': {words.chatter}' if note.spent else ''}."
        claim = words.claims[note.relation].format(subject, self.label(note.object) + self._haunt(note.object))
        return (
            f"{source}: {claim}{'' if note.twin == NONE else f', or else {self.label(self.notes[note.twin].object)}'}."
        )

    def _source(self, post: Record) -> str:
        return f"{self.words.label(post)} by {self.label(post.author)} ({self._marks(post)})"

    def _marks(self, post: Record) -> str:
        marks = [
            PLATFORMS[post.platform],
            *[self.words.new] * bool(self.notes[post.author].new),
            *[self.words.viral] * bool(post.viral),
        ]
        return ", ".join(marks)
