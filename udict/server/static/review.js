// The review page. Nothing changes on it until the server has stored the verdict.

let queue = [];
let chosen = 0;  // among the first word's predictions
let passed = new Set();  // the words that were skipped, and so are still in the server's queue
let done = [];  // for each verdict: its pairs, and the word as it was shown
let asked = null;  // the word that was brought from the lookup page
let pending = Promise.resolve();

// Keys that are pressed quickly are obeyed in their order.
function inTurn(action) {
  pending = pending.then(action).catch((fault) => {
    byId("unlock").hidden = fault.status !== 401;
    complain(fault);
  });
}

function send(action, pair) {
  const token = sessionStorage.getItem("token");
  const headers = { "Content-Type": "application/json", ...(token && { Authorization: `Bearer ${token}` }) };
  return call(`review/${action}`, { method: "POST", headers, body: JSON.stringify(pair) });
}

const current = () => queue[0] && queue[0].translations[chosen];
const pairOf = (translation) => ({ from: queue[0].source, to: queue[0].target, word: queue[0].word, translation });
const named = (pair) => [element("bdi", {}, pair.word), " = ", element("bdi", {}, pair.translation)];

function draw() {
  byId("correction").hidden = true;
  if (!queue.length) return byId("entry").replaceChildren(element("article", {}, "Every common word has an entry."));
  const choices = queue[0].translations.map((guess, place) => {
    const item = element("li", { role: "option", "aria-selected": place === chosen },
      element("bdi", { class: "word" }, guess.word),
      element("span", { class: "confidence" }, guess.kind === "predicted" ? percent(guess.score) : guess.sources.join(", ")),
      guess.kind === "predicted" && reasons(guess.evidence));
    item.addEventListener("click", () => choose(place));
    return item;
  });
  byId("entry").replaceChildren(element("article", {},
    element("h2", { dir: "auto" }, queue[0].word),
    choices.length ? element("ul", { class: "choices", role: "listbox" }, choices) : "No prediction is left. Correct it, or skip it."));
}

function choose(place) {
  const items = [...document.querySelectorAll(".choices li")];
  chosen = Math.max(0, Math.min(place, items.length - 1));
  items.forEach((item, number) => item.setAttribute("aria-selected", number === chosen));
}

function next() {
  queue.shift();
  return fill();
}

async function fill() {
  chosen = 0;
  if (!queue.length) queue = await ask("review/queue", { ...direction, skip: passed.size });
  draw();
}

async function settle(translation, wrong) {
  const pair = pairOf(translation);
  await send("accept", { ...pair, instead_of: wrong });
  done.push({ pairs: [pair, ...(wrong && wrong !== translation ? [pairOf(wrong)] : [])], shown: queue[0] });
  say(["Accepted ", ...named(pair)], "good");
  await next();
}

const actions = {
  accept: () => current() && settle(current().word),
  async reject() {
    if (!current()) return;
    const pair = pairOf(current().word);
    await send("reject", pair);
    done.push({ pairs: [pair], shown: queue[0] });
    queue[0] = { ...queue[0], translations: queue[0].translations.filter((guess) => guess !== current()) };
    chosen = 0;
    say(["Rejected ", ...named(pair)], "bad");
    draw();
  },
  correct() {
    if (!queue.length) return;
    byId("correction").hidden = false;
    byId("right").value = current() ? current().word : "";
    byId("right").select();
  },
  skip() {
    if (queue.length && queue[0].word !== asked) passed.add(queue[0].word);
    say("");
    return next();
  },
  async undo() {
    const last = done.at(-1);
    if (!last) return say("There is nothing to undo.");
    for (const pair of last.pairs) await send("undo", pair);
    done.pop();
    passed.delete(last.shown.word);
    queue = [last.shown, ...queue.filter((other) => other.word !== last.shown.word)];
    chosen = 0;
    say(["Undone: ", ...named(last.pairs[0])]);
    draw();
  },
};

// With `word`, its entry comes before the queue, so that a dictionary's pair can be judged too.
function begin(word) {
  history.replaceState(null, "", `?${new URLSearchParams(direction)}`);
  inTurn(async () => {
    [queue, passed, done, asked] = [[], new Set(), [], word];
    say("Finding the words…");
    if (word) queue.push(await ask("translate", { ...direction, word, k: 12, explain: true }));
    await fill();
    say("");
  });
}

for (const [name, action] of Object.entries(actions)) byId(name).addEventListener("click", () => inTurn(action));
addEventListener("keydown", (event) => {
  if (event.key === "Escape") return draw();
  if (event.target.matches("input") || event.ctrlKey || event.metaKey || event.altKey || event.repeat) return;
  // On a keyboard for another script, the key's place tells its letter.
  const letter = /^[a-z]$/i.test(event.key) ? event.key.toLowerCase() : event.code.replace("Key", "").toLowerCase();
  const name = Object.keys(actions).find((action) => action[0] === letter);
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (!name && !step) return;
  event.preventDefault();
  inTurn(name ? actions[name] : () => choose(chosen + step));
});
byId("correction").addEventListener("submit", (event) => {
  event.preventDefault();
  const right = byId("right").value;
  byId("right").blur();
  inTurn(() => settle(right, current() && current().word));
});
byId("unlock").addEventListener("submit", (event) => {
  event.preventDefault();
  sessionStorage.setItem("token", byId("token").value);
  byId("unlock").hidden = true;
  byId("token").blur();
  say("Give your verdict again.");
});
setUpLanguages(begin).then((ready) => ready && begin(new URLSearchParams(location.search).get("word"))).catch(complain);
