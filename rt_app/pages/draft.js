// The verdict as the person builds it. `game.draft` has values by field and slot.

const named = (field) => Object.keys(game.draft[field.name] ?? {}).map(Number);
const valueOf = (field, slot) => game.draft[field.name]?.[slot] ?? 0;
const onGraph = (field) => field.choices.length === 0;
const draftedSlots = () => view.fields.filter(onGraph).flatMap(named);
const percent = (value) => Number((value * 100).toFixed(2));

// It replaces neither the board nor the picked card: a click that is under way there would be lost.
function setValue(field, slot, value) {
  const values = (game.draft[field.name] = field.form === "one" ? {} : { ...game.draft[field.name] });
  if (value > 0) values[slot] = value;
  else delete values[slot];
  saveGame();
  paintDraft();
}

// An inquiry can show that a drafted thing cannot be named, as when a stock turns out to be gone.
function dropIneligible() {
  const dropped = view.fields.flatMap((field) => named(field).filter((slot) => !field.slots.includes(slot)).map((slot) => [field, slot]));
  for (const [field, slot] of dropped) delete game.draft[field.name][slot];
  return dropped.map(([field, slot]) => `${words(field.name)} ${field.choices[slot] ?? boxAt(slot).name}`);
}

function fieldControls(field, slot) {
  const label = `Percent to ${words(field.name)}`;
  const amount = field.form === "fraction" && html("input", { type: "number", min: 0, max: 100, step: "any", placeholder: 0, "aria-label": label,
    "data-key": `amount ${field.name}`, "data-field": field.name,
    input: () => {
      if (amount.valueAsNumber > 100 || amount.valueAsNumber < 0) amount.value = Math.max(Math.min(amount.valueAsNumber, 100), 0);
      setValue(field, slot, amount.valueAsNumber / 100);
    } });
  const toggle = html("button", { class: "name", title: field.help, "data-key": `name ${field.name}`, "data-field": field.name,
    click: () => setValue(field, slot, valueOf(field, slot) ? 0 : 1) }, capitalised(words(field.name)));
  return [toggle, amount && html("label", {}, amount, "%")];
}

function draftEntry(field, slot) {
  const { name, units } = boxAt(slot), value = valueOf(field, slot);
  const count = (share) => Math.round(share * units).toLocaleString("en");
  const share = field.form === "fraction" ? `: ${percent(value)}%${units === null ? "" : `, ${count(value)} of ${count(1)}`}` : "";
  const remove = html("button", { class: "shut", "aria-label": `Remove ${name}`, click: () => setValue(field, slot, 0) }, "×");
  return html("li", {}, html("span", {}, name + share), remove);
}

function draftField(field) {
  const title = html("b", {}, capitalised(words(field.name))), help = html("small", {}, field.help);
  if (onGraph(field)) {
    const entries = named(field).map((slot) => draftEntry(field, slot));
    const hint = entries.length === 0 && html("span", { class: "muted" }, " · pick on the graph");
    return html("div", { "data-field": field.name }, title, hint, help, html("ul", {}, entries));
  }
  const options = field.slots.map((slot) => html("option", { value: slot, selected: valueOf(field, slot) > 0 }, words(field.choices[slot])));
  if (field.form === "one") {
    const change = ({ target }) => setValue(field, target.value, target.value ? 1 : 0);
    const select = html("select", { "data-key": `choice ${field.name}`, change }, html("option", { value: "" }, "not given"), options);
    return html("div", { "data-field": field.name }, html("label", {}, title, select), help);
  }
  const boxes = field.slots.map((slot) => html("label", {}, words(field.choices[slot]), html("input", {
    type: "checkbox", checked: valueOf(field, slot) > 0, "data-key": `choice ${field.name} ${slot}`,
    change: ({ target }) => setValue(field, slot, Number(target.checked)),
  })));
  return html("div", { "data-field": field.name }, title, help, boxes);
}

function paintDraft() {
  keepingFocus(() => refill(byId("draft"), view.fields.map(draftField)), () => byId("verdict"));
  const drafted = draftedSlots();
  for (const box of byId("board").querySelectorAll(".box")) {
    box.querySelector(".belief").setAttribute("fill-opacity", drafted.includes(Number(box.dataset.slot)) ? 0.8 : 0);
  }
  for (const control of byId("picked").querySelectorAll("[data-field]")) {
    const value = game.draft[control.dataset.field]?.[game.picked] ?? 0;
    if (control.matches("button")) control.ariaPressed = value > 0;
    else if (control !== document.activeElement) control.value = percent(value) || "";
  }
}

// What to ask before a verdict that is surely not whole, if anything.
function doubtAboutVerdict() {
  const lacking = view.fields.filter((field) => !field.is_optional && named(field).length === 0).map((field) => words(field.name));
  if (view.fields.length === 0) return view.verbs.some((verb) => verb.is_open) && "You still have moves left.";
  if (view.fields.every((field) => named(field).length === 0)) return "Your verdict is empty.";
  return lacking.length > 0 && `Your verdict has no ${new Intl.ListFormat("en", { type: "disjunction" }).format(lacking)}.`;
}
