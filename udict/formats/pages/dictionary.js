// Searching the exported page. `keys` has a line for each article: its headword, then a tab before each translation.

const SHOWN = 30;
const { tags, keys, articles } = JSON.parse(document.getElementById("data").textContent);
const query = document.getElementById("query");

// The same as `search_key` in page.py.
function searchKey(text) {
  const bare = text.toLowerCase().trim().normalize("NFD").replace(/\p{Mn}/gu, "");
  return bare.replace(/\s+/g, " ").replace(/[’ʼ]/g, "'").replace(/ς/g, "σ");
}

// The numbers of the first articles whose line has `text`.
function linesWith(text) {
  const found = [];
  let line = -1;
  let next = 0;
  for (let at = keys.indexOf(text); at >= 0 && found.length < SHOWN; at = keys.indexOf(text, at + 1)) {
    for (; next >= 0 && next <= at; line++) next = keys.indexOf("\n", next + 1);
    if (line < articles.length) found.push(line);
  }
  return found;
}

function search(text) {
  const key = searchKey(text);
  const bestFirst = key ? [`\n${key}\t`, `\t${key}\t`, `\t${key}\n`, `\n${key}`, `\t${key}`, ` ${key}`] : ["\n"];
  return [...new Set(bestFirst.flatMap(linesWith))].slice(0, SHOWN);
}

function article([headword, example, ...senses]) {
  const word = (text) => element("bdi", { class: "word", lang: tags[1] }, text);
  const known = senses.filter((sense) => !sense[3]).map(([words, gloss, part]) => ({ words: words.map(word), gloss, part }));
  const guesses = senses.flatMap(([words, , , confidences]) =>
    (confidences || []).map((confidence, place) => ({ word: word(words[place]), confidence })));
  return element("article", {},
    element("h2", { dir: "auto", lang: tags[0] }, headword),
    senseList(known),
    predictionList(guesses),
    example.length && quotation(...example));
}

function show() {
  const found = search(query.value).map((line) => article(articles[line]));
  document.getElementById("results").replaceChildren(...found);
  document.getElementById("message").textContent = found.length ? "" : "No word begins like that.";
}

function showAddress() {
  query.value = new URLSearchParams(location.hash.slice(1)).get("word") || "";
  show();
}

query.addEventListener("input", show);
query.addEventListener("change", () => location.replace(`#${new URLSearchParams({ word: query.value })}`));
addEventListener("hashchange", showAddress);
showAddress();
