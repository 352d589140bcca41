// Paints a board and its key. All data goes in as text nodes and attributes, so none of it is ever read as markup.

const byId = (id) => document.getElementById(id);
const present = (children) => children.flat(2).filter(Boolean);
const refill = (element, ...children) => element.replaceChildren(...present(children));

function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name, value);
    else if (value !== false && value != null) element.setAttribute(name, value);
  }
  element.append(...present(children));
  return element;
}
const html = (tag, attributes = {}, ...children) => fill(document.createElement(tag), attributes, children);
const svg = (tag, attributes = {}, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

// Painting replaces elements. The focus goes to the new one of the same `data-key`, or else to the `fallback`.
function keepingFocus(paint, fallback = () => null) {
  const focused = document.activeElement;
  paint();
  if (focused.isConnected) return;
  const successor = document.querySelector(`[data-key="${CSS.escape(focused.dataset.key)}"]`);
  (successor ?? fallback())?.focus({ preventScroll: true });
}

const ROW = 16, HEAD = 22, NOTE = 12;

function paintBox(box, stretch, pick) {
  const inset = box.is_row ? 2 : 0, left = box.x + 6, top = box.y * stretch;
  const head = box.is_row ? ROW : HEAD + (box.note ? NOTE : 0);
  const baseline = top + (head * stretch - (box.note ? NOTE : 0)) / 2 + 4;
  const shape = { x: box.x + inset, y: top, width: box.width - 2 * inset, height: box.height * stretch, rx: 4 };
  const states = ["asked", "open", "found", "unseen"].filter((state) => box[state]);
  const choose = (event) => {
    event.preventDefault();
    pick(box);
  };
  const control = pick && {
    role: "button",
    tabindex: 0,
    "data-key": `box ${box.slot}`,
    click: choose,
    keydown: (event) => ["Enter", " "].includes(event.key) && choose(event),
  };
  return svg("g", { class: present(["box", box.is_row && "row", states, box.grade]).join(" "), "data-slot": box.slot, ...control },
    svg("title", {}, present([box.name, box.detail]).join("\n")),
    svg("rect", { class: "ground", ...shape }),
    svg("rect", { class: "belief", "fill-opacity": box.belief, ...shape }),
    svg("text", { x: left, y: baseline }, box.label),
    box.note && svg("text", { class: "note", x: left, y: baseline + NOTE }, box.note),
    box.sign && svg("text", { class: box.sign === "!" ? "sign marked" : "sign", x: box.x + box.width - 10, y: baseline }, box.sign),
  );
}

// The style sheet's `--stretch` makes the boxes taller where they are to be clicked or tapped.
function paintBoard(holder, board, pick) {
  const stretch = Number(getComputedStyle(holder).getPropertyValue("--stretch") || 1);
  const curve = ({ points, line }) => {
    const [from, ...rest] = points.map(([x, y]) => [x, y * stretch]);
    return svg("path", { class: line, d: `M${from} C${rest.join(" ")}` });
  };
  const picture = svg("svg", { viewBox: `0 0 ${board.width} ${board.height * stretch}`, style: `--width: ${board.width}px; --height: ${board.height * stretch}px` },
    board.columns.map(([title, x]) => svg("text", { class: "column", x, y: 26 * stretch - 10 }, title)),
    board.curves.map(curve),
    board.boxes.map((box) => paintBox(box, stretch, pick)),
  );
  keepingFocus(() => holder.replaceChildren(picture));
  const asked = picture.querySelector(".asked")?.getBoundingClientRect(), frame = holder.getBoundingClientRect();
  if (asked) holder.scrollLeft += Math.max(asked.right + 16 - frame.right, 0) + Math.min(asked.left - 16 - frame.left, 0);
}

// `entries` are pairs of a class and its meaning. The kinds of line that the board has are added.
function boardKey(entries, board, guide, labels) {
  const drawn = new Set(board.curves.map((curve) => curve.line));
  const lines = Object.entries(guide.lines).filter(([line]) => drawn.has(line)).map(([line, meaning]) => [`line ${line}`, meaning]);
  return board.boxes.length > 0 && html("p", { class: "legend" },
    labels && html("span", { class: "labels" }, labels),
    [...entries, ...lines].map(([kind, meaning]) => html("span", {}, html("i", { class: kind }), meaning)));
}

const signsOf = (guide) => [["marked", guide.marked], ["done", guide.done]];
const capitalised = (text) => text.charAt(0).toUpperCase() + text.slice(1);
