// Paints a board. All data goes in as text nodes and attributes, so none of it is ever read as markup.

const byId = (id) => document.getElementById(id);

function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name, value);
    else if (value !== false && value != null) element.setAttribute(name, value);
  }
  element.append(...children.flat().filter(Boolean));
  return element;
}
const html = (tag, attributes = {}, ...children) => fill(document.createElement(tag), attributes, children);
const svg = (tag, attributes = {}, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

function paintBox(box, pick) {
  const inset = box.is_row ? 2 : 0, middle = box.y + (box.is_row ? 12 : 15), left = box.x + 6;
  const shape = { x: box.x + inset, y: box.y, width: box.width - 2 * inset, height: box.height, rx: 4 };
  const classes = ["box", box.is_row && "row", box.asked && "asked", box.open && "open", box.grade];
  const handlers = pick ? {
    role: "button",
    tabindex: 0,
    click: () => pick(box),
    keydown: (event) => event.key === "Enter" && pick(box),
  } : {};
  return svg("g", { class: classes.filter(Boolean).join(" "), "data-slot": box.slot, ...handlers },
    svg("title", {}, [box.name, box.detail].filter(Boolean).join("\n")),
    svg("rect", { class: "ground", ...shape }),
    svg("rect", { class: "belief", "fill-opacity": box.belief, ...shape }),
    svg("text", { x: left, y: middle }, box.label),
    box.note && svg("text", { class: "note", x: left, y: middle + 12 }, box.note),
    (box.marked || box.done) &&
      svg("text", { class: box.marked ? "sign marked" : "sign", x: box.x + box.width - 10, y: middle }, box.marked ? "!" : "✓"),
  );
}

function paintBoard(holder, board, pick) {
  const style = `--width: ${board.width}px`;
  const picture = svg("svg", { viewBox: `0 0 ${board.width} ${board.height}`, style },
    board.columns.map(([title, x]) => svg("text", { class: "column", x, y: 16 }, title)),
    board.curves.map(({ points: [from, ...rest], line }) => svg("path", { class: line, d: `M${from} C${rest.join(" ")}` })),
    board.boxes.map((box) => paintBox(box, pick)),
  );
  const scrolled = holder.scrollLeft;
  holder.replaceChildren(picture);
  holder.scrollLeft = scrolled;
  const asked = picture.querySelector(".asked")?.getBoundingClientRect(), frame = holder.getBoundingClientRect();
  if (asked) holder.scrollLeft += Math.max(asked.right + 16 - frame.right, 0) + Math.min(asked.left - 16 - frame.left, 0);
}

function legend(...entries) {
  return html("p", { class: "legend" }, entries.map(([kind, meaning]) => html("span", {}, html("i", { class: kind }), meaning)));
}
