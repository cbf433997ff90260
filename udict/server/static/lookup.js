// The dictionary page. Its address holds the word and the languages, so that each entry can be linked to.

const WORDS = 12;
const LEAST_CONFIDENCE = 0.02;  // of any prediction but the first
const WORDS_WITH_EXAMPLES = 2;
let shown = 0;  // counts the entries asked for, so that a slow answer cannot replace a later one

const addressOf = (word, from, to) => `?${new URLSearchParams({ from, to, word })}`;

function link(word, from, to) {
  return element("a", { class: "word", dir: "auto", href: addressOf(word, from, to) }, word);
}

// Accepted words first, then the numbered senses, then the words of no known sense.
function sensesOf(answer) {
  const groups = new Map();
  for (const entry of answer.translations.filter((found) => found.kind === "attested")) {
    const senses = entry.verdict ? [{ number: -1 }] : [entry.sense || { number: Infinity }, ...(entry.other_senses || [])];
    for (const sense of senses) {
      if (!groups.has(sense.number)) groups.set(sense.number, { ...sense, entries: [] });
      groups.get(sense.number).entries.push(entry);
    }
  }
  return [...groups.values()].sort((a, b) => a.number - b.number).map((sense) => ({
    ...sense,
    words: sense.entries.map((entry) => link(entry.word, answer.target, answer.source)),
    note: sense.number < 0 ? element("span", { class: "accepted" }, "✓ accepted in review") : sourcesOf(sense.entries),
  }));
}

function sourcesOf(entries) {
  const sources = [...new Set(entries.flatMap((entry) => entry.sources))];
  return sources.slice(0, 3).join(", ") + (sources.length > 3 ? ` and ${sources.length - 3} more` : "");
}

function entryOf(answer) {
  const guesses = answer.translations
    .filter((found, place) => found.kind === "predicted" && (!place || found.score >= LEAST_CONFIDENCE))
    .map((found) => ({ word: link(found.word, answer.target, answer.source), confidence: found.score, why: reasons(found.evidence) }));
  const listedAs = answer.lemma || answer.headword;
  return element("article", {},
    element("h2", { dir: "auto" }, answer.word),
    listedAs && element("p", { class: "quiet" }, answer.lemma ? "a form of " : "listed as ", element("bdi", {}, listedAs)),
    senseList(sensesOf(answer)),
    predictionList(guesses),
    element("a", { class: "quiet", href: `review${addressOf(answer.word, answer.source, answer.target)}` }, "Correct this entry"));
}

async function addExamples(entry, answer) {
  for (const found of answer.translations.slice(0, WORDS_WITH_EXAMPLES)) {
    const examples = await ask("examples", { ...direction, word: answer.word, translation: found.word });
    entry.lastChild.before(...examples.slice(0, 1).map(exampleOf));
  }
}

async function showAddress() {
  const word = new URLSearchParams(location.search).get("word") || "";
  const turn = ++shown;
  readDirection();
  byId("word").value = word;
  document.title = word ? `${word} – udict` : "udict";
  byId("entry").replaceChildren();
  say(word && "Looking it up…");
  if (!word) return;
  const answer = await ask("translate", { ...direction, word, k: WORDS, explain: true });
  if (turn !== shown) return;
  if (!answer.translations.length) {
    const near = between(", ", answer.suggestions.map((other) => link(other, answer.source, answer.target)));
    return say(near.length ? ["No translation was found. Did you mean ", ...near, "?"] : "No translation was found.");
  }
  const entry = entryOf(answer);
  byId("entry").replaceChildren(entry);
  say("");
  await addExamples(entry, answer);
}

function go(address) {
  if (address !== location.search) history.pushState(null, "", address);
  showAddress().catch(complain);
}

const lookUp = () => go(addressOf(byId("word").value.trim(), direction.from, direction.to));

async function suggest(event) {
  const prefix = byId("word").value.trim();
  if (event.inputType === "insertReplacementText" || !event.inputType) return lookUp();  // one was picked
  const words = prefix ? await ask("suggest", { prefix, lang: direction.from }) : [];
  if (prefix !== byId("word").value.trim()) return;
  byId("suggestions").replaceChildren(...words.map((word) => element("option", { value: word })));
}

byId("search").addEventListener("submit", (event) => {
  event.preventDefault();
  lookUp();
  byId("word").select();
});
byId("word").addEventListener("input", (event) => suggest(event).catch(() => {}));
addEventListener("popstate", () => showAddress().catch(complain));
addEventListener("click", (event) => {
  const word = event.target.closest("a.word");
  if (!word || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  go(word.search);
});
addEventListener("keydown", (event) => {
  if (event.key !== "/" || event.target.matches("input")) return;
  event.preventDefault();
  byId("word").select();
});
setUpLanguages(lookUp).then((ready) => ready && showAddress()).catch(complain);
