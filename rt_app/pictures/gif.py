"""Films side by side, as one GIF. The colours are those of `pages/style.css`."""

import io
import textwrap
from collections.abc import Sequence

import numpy as np
from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure
from matplotlib.patches import FancyBboxPatch, PathPatch
from matplotlib.path import Path
from PIL import Image

from rt_app.pictures.board import DONE, MARKED, Board, Box
from rt_app.pictures.film import Film
from rt_app.pictures.placement import HEAD, LETTER, MARGIN, ROW
from rt_app.pictures.score_sheet import MEANINGS, SIGNS
from rt_core import Grade, Line

INK, MUTED, RULE, ACCENT, BELIEF, MARK = "#1d2433", "#5d6679", "#c5cbd8", "#2457d6", "#f59e42", "#b45309"
GRADES = {Grade.RIGHT: "#a7e3bd", Grade.PARTLY: "#fbe58f", Grade.MISSED: "#d5c6f7", Grade.WRONG: "#f7b1ab"}
LINES = {Line.FAINT: ("#dde1ea", "-"), Line.FIRM: ("#56607a", "-"), Line.DOUBTED: (MARK, "--")}
HEADING, FOOT, NARROWEST, WIDEST = 58, 30, 420, 1800
MILLISECONDS, LAST_MILLISECONDS = 900, 4000


def as_gif(films: Sequence[Film]) -> bytes:
    """A film that ends early waits, so that all show the truth together."""
    turns = max(len(film.frames) for film in films)
    with rc_context({"text.parse_math": False}):
        first, *rest = (_still(films, turn, turn == turns - 1) for turn in range(turns))
    durations = [*[MILLISECONDS] * (turns - 1), LAST_MILLISECONDS]
    first.save(file := io.BytesIO(), "GIF", save_all=True, append_images=rest, duration=durations, loop=0)
    return file.getvalue()


def _still(films: Sequence[Film], turn: int, is_last: bool) -> Image.Image:
    widths = [max(film.frames[-1].board.width, NARROWEST) + MARGIN for film in films]
    width, height = sum(widths), HEADING + max(film.frames[-1].board.height for film in films) + FOOT
    scale = min(1.25, WIDEST / max(width, height))
    figure = Figure((width / 72, height / 72), dpi=72 * scale)  # so that a point is a pixel of the board
    for film, left, own in zip(films, np.cumsum(widths) - widths, widths, strict=True):
        axes = figure.add_axes((left / width, 0, own / width, 1), xlim=(0, own), ylim=(height - HEADING, -HEADING))
        axes.set_axis_off()
        frame = film.frames[-1 if is_last else min(turn, len(film.frames) - 2)]
        status = f"scores {film.score:.3f}" if is_last else f"{frame.spent} of {film.budget} spent"
        said = (film.last_labels or "The verdict, against the truth") if is_last else frame.inquiry or film.task
        axes.text(MARGIN, -32, f"{film.player}: {status}", size=16, weight="bold", color=INK)
        axes.text(MARGIN, -12, textwrap.shorten(said, int(own / LETTER) - 8, placeholder="…"), size=11, color=ACCENT)
        _paint(axes, frame.board)
    left = MARGIN + 4.0
    for words, style in _key(films[0], is_last).items():
        frame_style = {"boxstyle": "round", "facecolor": "white", "edgecolor": "white"} | style
        figure.text(left / width, 10 / height, words, size=10, color=INK, bbox=frame_style)
        left += 5.6 * len(words) + MARGIN
    canvas = FigureCanvasAgg(figure)
    canvas.draw()  # type: ignore[no-untyped-call]
    return Image.fromarray(np.asarray(canvas.buffer_rgba())).convert("RGB")  # type: ignore[no-untyped-call]


def _key(film: Film, is_last: bool) -> dict[str, dict[str, str]]:
    """Each entry's words, and the style of the box around them."""
    if is_last:
        grades = {f"{SIGNS[grade]} {MEANINGS[grade]}": {"facecolor": colour} for grade, colour in GRADES.items()}
        return grades | {"never seen": {"edgecolor": INK, "linestyle": "--"}}
    signs: dict[str, dict[str, str]] = {f"{MARKED} {film.guide['marked']}": {}, f"{DONE} {film.guide['done']}": {}}
    if doubted := film.guide["lines"].get(Line.DOUBTED):
        signs[f"- - {doubted}"] = {}
    return {"believed": {"facecolor": BELIEF}, "just asked": {"edgecolor": ACCENT}} | signs


def _paint(axes: Axes, board: Board) -> None:
    for title, middle in board.columns:
        axes.text(middle, 16, title.upper(), size=9, color=MUTED, ha="center")
    for curve in board.curves:
        colour, dashes = LINES[curve.line]
        path = Path(curve.points, [Path.MOVETO, *[Path.CURVE4] * 3])
        axes.add_artist(PathPatch(path, fill=False, edgecolor=colour, linestyle=dashes, linewidth=1.1))
    for box in board.boxes:
        _paint_box(axes, box)


def _paint_box(axes: Axes, box: Box) -> None:
    tint = np.add(1 - box.belief, np.multiply(box.belief, to_rgb(BELIEF)))
    inset, middle = 2 * box.is_row, box.y + (ROW if box.is_row else HEAD) / 2
    patch = FancyBboxPatch(
        (box.x + inset, box.y),
        box.width - 2 * inset,
        box.height,
        "round,pad=0,rounding_size=4",
        facecolor=GRADES[box.grade] if box.grade else tuple(tint.clip(0, 1)),
        edgecolor=ACCENT if box.asked else INK if box.unseen else "white" if box.is_row else RULE,
        linestyle="--" if box.unseen else "-",
        linewidth=2 if box.asked else 1,
    )
    axes.add_artist(patch)
    axes.text(box.x + 6, middle, box.label, size=10, va="center", color=INK)
    if box.note:
        axes.text(box.x + 6, middle + 12, box.note, size=8.5, va="center", color=MUTED)
    if box.sign:
        colour = MARK if box.sign == MARKED else INK if box.grade else MUTED
        axes.text(
            box.x + box.width - 10, middle, box.sign, size=10, weight="bold", va="center", ha="center", color=colour
        )
