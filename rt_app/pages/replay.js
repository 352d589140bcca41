// Steps through films side by side. A film that ends early waits, so that all show the truth together.

const BEAT = 900, NARROWEST = 380, FEW_MISTAKES = 3;
const GRADES = { right: "right", partly: "partly right", missed: "missed", wrong: "wrong" };
let ticking;

const gradeSign = (grade) => html("i", { class: grade, role: "img", title: GRADES[grade], "aria-label": GRADES[grade] });

function mistakesOf({ mistakes, answer, truth }) {
  const untold = mistakes.filter(([text]) => text !== answer && text !== truth);
  const list = html("ul", {}, mistakes.map(([text, grade]) => html("li", {}, gradeSign(grade), text)));
  if (untold.length === 0) return null;
  return mistakes.length > FEW_MISTAKES ? html("details", {}, html("summary", {}, `${mistakes.length} mistakes`), list) : list;
}

function scoreTable(film) {
  const heading = html("tr", {}, ["Part", "Answer", "Truth", "Score"].map((title) => html("th", { scope: "col" }, title)));
  const parts = film.parts.map((part) => {
    const mistakes = mistakesOf(part);
    return html("tbody", {},
      html("tr", {},
        html("th", { scope: "row" }, part.grade && gradeSign(part.grade), part.name, html("small", {}, part.rule)),
        html("td", { class: "answer" }, part.answer), html("td", { class: "true" }, part.truth), html("td", { class: "value" }, part.value)),
      mistakes && html("tr", {}, html("td", { colspan: 4 }, mistakes)));
  });
  const total = html("tr", {}, html("th", { colspan: 3, scope: "row" }, "In all"), html("td", { class: "total" }, film.score.toFixed(3)));
  return html("table", { class: "parts" }, html("thead", {}, heading), parts, html("tfoot", {}, total));
}

function adversaryMoves(film) {
  const moves = film.concealments.map(([move, help]) => html("li", {}, move, html("small", {}, help)));
  return html("div", { class: "moves" }, html("h4", {}, "What the adversary did"), moves.length ? html("ol", {}, moves) : "Nothing.");
}

function screenFor(film) {
  const status = html("span", { class: "muted" });
  const [above, key, holder, below] = ["above", "key", "board", "below"].map((name) => html("div", { class: name }));
  const words = film.messages.length > 0 && html("details", {}, html("summary", {}, "Its own words"),
    film.messages.map(({ role, content }) => html("pre", { class: role }, content)));
  const element = html("div", { class: "card film" },
    html("h3", {}, capitalised(film.player), " ", status), above, key, holder, html("div", {}, below, words));

  function showTurn(turn) {
    const last = film.frames.length - 2, frame = film.frames[Math.min(turn, last)];
    status.textContent = `${frame.spent} of ${film.budget} spent${turn > last ? " · finished" : ""}`;
    refill(above, html("p", { class: "call", title: frame.call }, frame.inquiry || "Before the first inquiry"));
    const entries = [["believed", "believed so far"], ["asked", "just asked"], ...signsOf(film.guide)];
    refill(key, boardKey(entries, film.frames[last].board, film.guide, film.guide.labels));
    paintBoard(holder, frame.board);
    refill(below,
      frame.leanings.length > 0 && html("p", { class: "muted" }, `Leaning to ${frame.leanings.join(", ")}`),
      frame.result && html("pre", {}, frame.result));
  }
  function showTruth() {
    const frame = film.frames.at(-1);
    status.textContent = `scored ${film.score.toFixed(3)}`;
    refill(above, scoreTable(film), adversaryMoves(film));
    refill(key, boardKey([...Object.entries(GRADES), ["unseen", "never seen"]], frame.board, film.guide, film.last_labels || film.guide.labels));
    paintBoard(holder, frame.board);
    refill(below,
      html("h4", {}, "The whole truth"), html("pre", { class: "truth" }, film.truth),
      frame.call && html("details", {}, html("summary", {}, "The verdict as tool calls"), html("pre", {}, frame.call)));
  }
  return { element, showTurn, showTruth };
}

function showReplay(holder, films, atEnd = false) {
  const screens = films.map(screenFor), last = Math.max(...films.map((film) => film.frames.length)) - 1;
  const slider = html("input", { type: "range", max: last, "aria-label": "Turn", input: () => step(0) });
  const counter = html("span", { class: "counter" });
  const player = html("button", { class: "primary", click: () => (ticking ? pause() : play()) });

  function go(turn) {
    slider.value = turn;
    const now = slider.valueAsNumber, isLast = now === last;
    counter.textContent = isLast ? "The end" : `Turn ${now} of ${last - 1}`;
    for (const screen of screens) isLast ? screen.showTruth() : screen.showTurn(now);
    if (isLast) pause();
    if (isLast && holder.getBoundingClientRect().top < 0) holder.scrollIntoView(); // the score stands at the top
  }
  function pause() {
    ticking = clearInterval(ticking);
    player.textContent = "Play";
  }
  function play() {
    if (slider.valueAsNumber === last) go(0);
    ticking = setInterval(() => go(slider.valueAsNumber + 1), BEAT);
    player.textContent = "Pause";
  }
  function step(by) {
    pause();
    go(slider.valueAsNumber + by);
  }

  const button = (label, by) => html("button", { click: () => step(by) }, label);
  // So that all boards have one scale.
  const columns = films.map((film) => `minmax(0, ${Math.max(film.frames[0].board.width, NARROWEST)}fr)`);
  refill(holder,
    html("p", { class: "task" }, films[0].task),
    html("div", { class: "bar controls" }, player, button("Back", -1), button("Next", 1), button("Score", last), slider, counter),
    html("div", { class: "films", style: `--columns: ${columns.join(" ")}` }, screens.map((screen) => screen.element)),
  );
  pause();
  go(atEnd ? last : 0);
}
