// A game in progress: the board, the card of the picked node, and the notes.

const SHORT_DETAIL = 3;
const words = (name) => name.replaceAll("_", " ");
// The latest of each. One may be drafted while an answer that leaves it out is on its way.
const knownBoxes = new Map();
const boxAt = (slot) => knownBoxes.get(slot);
const boxElement = (slot) => byId("board").querySelector(`[data-slot="${slot}"]`);
const bringIntoView = (element) => element?.scrollIntoView({ block: "nearest", inline: "nearest" });
const settingOf = ({ game, level, opponent }) => `The ${game} game at level ${level}, against ${opponent}.`;
const priced = (verb) => [html("b", {}, capitalised(words(verb.name))), ` · costs ${verb.cost}`, html("small", {}, verb.help)];

function showInquiry(next) {
  const hasResult = next.token === view?.token && next.log.length > view.log.length;
  view = { ...next, result: hasResult && next.log.at(-1) };
  for (const box of view.board.boxes) knownBoxes.set(box.slot, box);
  const dropped = dropIneligible();
  if (dropped.length) notify(`Taken out of your verdict, since it can no longer be named: ${dropped.join(", ")}.`);
  saveGame();
  paintStatus();
  paintGraph();
  if (hasResult) bringIntoView(boxElement(view.found[0]));
  bringIntoView(byId("reply"));
}

function paintStatus() {
  const canAsk = view.verbs.some((verb) => verb.is_open);
  byId("setting").textContent = settingOf(view);
  byId("task").textContent = view.task;
  byId("budget").textContent = canAsk ? `Budget: ${view.left} of ${view.budget}` : "No inquiry is left";
  Object.assign(byId("meter"), { max: view.budget, value: view.left });
  byId("everything").checked = view.everything;
  byId("minor").textContent = `Show everything (${view.minor} more)`;
  byId("minor").parentElement.hidden = view.minor === 0;
  byId("conclude").textContent = view.fields.length ? "Give the verdict" : "Finish";
  byId("verdict").hidden = view.fields.length === 0;
  byId("notes").hidden = view.log.length === 0;
  refill(byId("log"), view.log.toReversed().map(({ inquiry, result }) => [html("p", { class: "call" }, inquiry), html("pre", {}, result)]));
}

function paintGraph() {
  const boxes = view.board.boxes.map((box) => ({
    ...box,
    asked: box.slot === game.picked,
    found: view.found.includes(box.slot),
    open: view.verbs.some((verb) => verb.is_open && verb.slots?.includes(box.slot)),
  }));
  paintBoard(byId("board"), { ...view.board, boxes }, (box) => pick(box.slot));
  const entries = [["open", "open to inquiry"], ["found", "new or changed"], ["believed", "in your verdict"], ...signsOf(view.guide)];
  byId("board").parentElement.hidden = boxes.length === 0 && view.minor === 0;
  refill(byId("key"), boardKey(entries, view.board, view.guide, view.guide.labels));
  keepingFocus(paintPicked, () => byId("reply") ?? byId("picked"));
  paintDraft();
}

function pick(slot) {
  const left = game.picked;
  game.picked = slot;
  view.question = view.result = null;
  saveGame();
  notify("");
  paintGraph();
  byId("panel").scrollTop = byId("picked").scrollTop = 0;
  if (slot === null) boxElement(left)?.focus({ preventScroll: true });
  bringIntoView(boxElement(slot));
}

function actButton(action, ...label) {
  return html("button", { class: "act", "data-key": `act ${game.picked} ${action}`, click: () => look(action) }, label);
}

function paintPicked() {
  const box = boxAt(game.picked), { question, result } = view;
  const inquiries = view.verbs.filter((verb) => verb.is_open).flatMap((verb) => {
    if (verb.slots === null) return [actButton([verb.number], priced(verb))];
    return verb.slots.includes(box?.slot) ? [actButton([verb.number, box.slot], priced(verb))] : [];
  });
  const offered = question
    ? html("div", { id: "reply", tabindex: -1 }, html("p", { class: "question" }, `Which ${question.name}?`),
      html("div", { class: "bar" }, question.options.map(([value, label]) => actButton([...question.action, value], label)),
        html("button", { click: () => pick(game.picked) }, "Cancel")))
    : html("div", { class: "inquiries" }, inquiries);
  const told = result && html("div", { id: "reply", class: "result", tabindex: -1 },
    html("p", { class: "call" }, result.inquiry), html("pre", {}, result.result));
  byId("picked").classList.toggle("sheet", Boolean(box));
  refill(byId("picked"), box ? nodeCard(box, offered, told) : [howToPlay(), offered, told]);
}

// A long detail goes under the buttons, so that it cannot push them out of view.
function nodeCard(box, offered, told) {
  const fields = view.fields.filter((field) => onGraph(field) && field.slots.includes(box.slot));
  const detail = box.detail && !told && html("pre", {}, box.detail), isShort = box.detail.split("\n").length <= SHORT_DETAIL;
  return [
    html("h3", {}, box.name, html("button", { class: "shut", "aria-label": "Close", "data-key": "close", click: () => pick(null) }, "×")),
    isShort && detail,
    fields.length > 0 && html("div", { class: "bar" }, html("small", {}, "In your verdict:"), fields.map((field) => fieldControls(field, box.slot))),
    offered,
    offered.childElementCount === 0 && html("p", { class: "muted" }, "No inquiry about it is open now."),
    told || (!isShort && detail),
  ];
}

function howToPlay() {
  return [
    html("h3", {}, "How to play"),
    view.board.boxes.length > 0 && html("p", {}, "Click a box on the graph, or a row in one. You can then ",
      view.fields.length > 0 && "name it in your verdict, which is free, or ", `spend some of your budget of ${view.budget} on an inquiry:`),
    html("ul", { class: "verbs" }, view.verbs.map((verb) => html("li", {}, priced(verb)))),
    view.guide.scoring && html("p", { class: "scoring" }, view.guide.scoring),
    html("details", {}, html("summary", {}, "All that is known at the start"), html("pre", {}, view.brief)),
  ];
}

// The picked node's card comes next after it, and not after all the other nodes.
byId("board").addEventListener("keydown", (event) => {
  if (event.key !== "Tab" || event.shiftKey || !event.target.matches(".asked")) return;
  event.preventDefault();
  (byId("picked").querySelector("button:not(.shut)") ?? byId("picked")).focus();
});
byId("inquiry").addEventListener("keydown", (event) => event.key === "Escape" && pick(null));
byId("help").onclick = () => {
  pick(null);
  bringIntoView(byId("picked"));
};
