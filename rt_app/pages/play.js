// The play page's course. The server holds the game. This tab holds its token and the draft, also across a reload.

const DEALING = "Dealing… The first use of a game may take a minute or two.";
const noGame = () => ({ token: "", picked: null, draft: {}, wanted: [] });
let game = stored(() => JSON.parse(sessionStorage.game ?? null)) ?? noGame(), view = null, isResuming = false;

// A browser may deny storage to a page in another site's frame. The game then lasts as long as the page.
function stored(use) {
  try {
    return use();
  } catch {
    return null;
  }
}

function saveGame() {
  if (game.token) game.wanted = [...draftedSlots(), ...(game.picked === null ? [] : [game.picked])];
  stored(() => (sessionStorage.game = JSON.stringify(game)));
}

function endGame() {
  [game, view] = [noGame(), null];
  saveGame();
}

const post = connect({
  idle,
  token: () => game.token,
  onAnswer: ({ type, data }) => ({ inquiry: goOn, ending: showEnding, expired: showExpiry, error: showError })[type](data),
  onLoss: (reason) => notify(reason ? `Disconnected: ${reason}.` : "The server cannot be reached. Your next move will try again.", true),
});

function send(request, waiting = "") {
  if (post({ ...request, wanted: game.wanted, everything: byId("everything").checked })) notify(waiting);
}
const look = (action = []) => send({ type: "act", action });
const showError = ({ message }) => notify(`${capitalised(message)}.`, true);

function notify(text, isError = false) {
  byId("notice").textContent = text;
  byId("notice").className = isError ? "error" : "";
}

function showSection(shown) {
  for (const name of ["welcome", "inquiry", "ending"]) byId(name).hidden = name !== shown;
  byId("expired").hidden = true;
  byId("inquiry").inert = false;
  notify("");
}

function goOn(data) {
  const isFirst = data.token !== view?.token;
  if (data.token !== game.token) game = { ...noGame(), token: data.token };
  showSection("inquiry");
  if (isResuming) notify("Your game is as you left it.");
  isResuming = false;
  showInquiry(data);
  if (isFirst) {
    offerGame(data.game, data.level);
    byId("inquiry").scrollIntoView();
    byId("task").focus({ preventScroll: true });
  }
}

function showExpiry() {
  if (!game.token) return;
  endGame();
  isResuming = false;
  notify("");
  byId("budget").textContent = "This game has expired";
  byId("inquiry").inert = true;
  byId("expired").hidden = false;
  byId("anew").focus();
}

function showEnding({ game: name, level, opponent, films, is_own: isOwn, awaited }) {
  const isFirst = !(isOwn && films.length > 1), { ladder } = menu[name];
  const harder = isOwn && ladder.includes(level) && ladder[ladder.indexOf(level) + 1];
  const scores = films.map((film) => `${film.player} scored ${film.score.toFixed(2)}`).join(", and ");
  const again = (label, at) => html("button", { "data-key": label, click: () => deal({ game: name, level: at }) }, label);
  endGame();
  showSection("ending");
  byId("outcome").textContent = isOwn ? capitalised(scores) : `Watch ${films[0].player}`;
  byId("against").textContent = `${settingOf({ game: name, level, opponent })} ` +
    (awaited ? `${capitalised(awaited)} is now playing the same world…` : isOwn ? "Both played the same world." : "Press Play.");
  keepingFocus(() => refill(byId("again"), again(isOwn ? "Play again" : "Try it yourself", level), harder && again(`Go on to level ${harder}`, harder)));
  showReplay(byId("replay"), films, isOwn);
  if (isFirst) {
    byId("outcome").focus({ preventScroll: true });
    scrollTo(0, 0);
  }
}

function confirmed(question, yes) {
  const dialog = byId("confirm");
  [byId("doubt").textContent, byId("yes").textContent, dialog.returnValue] = [question, yes, ""];
  dialog.showModal();
  return new Promise((resolve) => (dialog.onclose = () => resolve(dialog.returnValue === "yes")));
}

const mayLeave = () => !game.token || confirmed("This ends your game in progress, without a score.", "End it");
const chosen = () => ({ game: byId("game").value, level: byId("level").value });

async function deal(setting) {
  if (await mayLeave()) send({ type: "deal", ...setting }, DEALING);
}

async function watch() {
  const waiting = `${capitalised(byId("player").selectedOptions[0].text)} is playing…`;
  if (await mayLeave()) send({ type: "watch", ...chosen(), player: byId("player").value }, waiting);
}

async function conclude() {
  const doubt = doubtAboutVerdict();
  if (!doubt || await confirmed(doubt, `${byId("conclude").textContent} anyway`)) send({ type: "conclude", verdict: game.draft });
  else bringIntoView(byId("verdict"));
}

function offer(id, options, chosen) {
  refill(byId(id), options.map(([value, label]) => html("option", { value, selected: value === chosen }, label)));
}

function offerGame(name, level = menu[name].first) {
  const { levels, ladder, players, guide } = menu[name];
  offer("game", Object.keys(menu).map((each) => [each, each]), name);
  offer("level", levels.map((each) => [each, each === ladder[0] ? `${each} (start here)` : each]), level);
  offer("player", players, byId("player").value);
  byId("about").textContent = guide.about;
  byId("scoring").textContent = guide.scoring;
  byId("rival").textContent = players[0][1];
}

// The second click of a double click, or a key that is held down, would land on whatever the first had put there.
const isRepeat = (event) => (event.detail > 1 || (event.repeat && event.key === "Enter")) && event.target.closest("button");
for (const type of ["click", "keydown"]) {
  addEventListener(type, (event) => {
    if (!isRepeat(event) || event.target.closest("#replay")) return;
    event.preventDefault();
    event.stopPropagation();
  }, { capture: true });
}

addEventListener("pageshow", () => {
  isResuming = Boolean(game.token);
  if (isResuming) look();
});
byId("game").onchange = () => offerGame(byId("game").value);
for (const id of ["deal", "begin", "anew"]) byId(id).onclick = () => deal(chosen());
byId("watch").onclick = watch;
byId("everything").onchange = () => look();
byId("conclude").onclick = conclude;
offerGame(Object.keys(menu)[0]);
