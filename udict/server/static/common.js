// What both pages need: the API, the two languages, and the reasons for a prediction.

const byId = (id) => document.getElementById(id);
const direction = { from: "", to: "" };
let languages = [];

function say(text, kind = "quiet") {
  byId("message").className = kind;
  byId("message").replaceChildren(...[text].flat());
}

async function call(path, options) {
  const response = await fetch(`api/${path}`, options).catch(() => {
    throw new Error("The server cannot be reached.");
  });
  const body = await response.json();
  if (!response.ok) throw Object.assign(new Error(body.error), { status: response.status });
  return body;
}

const ask = (path, parameters) => call(`${path}?${new URLSearchParams(parameters)}`);
const complain = (fault) => say(fault.message, "bad");
const labelOf = (language) => `${language.name} (${language.code})`;

function languageTyped(text) {
  const typed = text.trim().toLowerCase();
  const names = (language) => [labelOf(language), language.code, language.name, language.own_name || ""];
  return typed && languages.find((language) => names(language).some((name) => name.toLowerCase() === typed));
}

function showDirection() {
  for (const side of ["from", "to"]) {
    const language = languageTyped(direction[side]);
    byId(side).value = language ? labelOf(language) : direction[side];
  }
  for (const link of document.querySelectorAll("nav a")) link.search = new URLSearchParams(direction);
  localStorage.setItem("direction", new URLSearchParams(direction));
}

// From the address, or else as they were last time, or else the two largest.
function readDirection() {
  const [given, last] = [location.search, localStorage.getItem("direction") || ""].map((text) => new URLSearchParams(text));
  const known = (code) => (languageTyped(code || "") || {}).code;
  direction.from = given.get("from") || known(last.get("from")) || languages[0].code;
  const others = [known(last.get("to")), ...languages.map((language) => language.code)];
  direction.to = given.get("to") || others.find((code) => code && code !== direction.from) || "";
  showDirection();
}

// `onChange` is called whenever the user has chosen other languages. False if the home has none.
async function setUpLanguages(onChange) {
  languages = await call("languages");
  if (!languages.length) {
    say("Nothing is here yet. Add a dictionary with `udict ingest`, and load this page again.");
    return false;
  }
  const options = languages.map((language) => element("option", { value: labelOf(language) }, language.own_name));
  byId("languages").replaceChildren(...options);
  const choose = (from, to) => {
    Object.assign(direction, { from, to });
    showDirection();
    onChange();
  };
  for (const [side, other] of [["from", "to"], ["to", "from"]]) {
    const input = byId(side);
    input.addEventListener("focus", () => (input.value = ""));  // so that the browser offers all, not only this one
    input.addEventListener("blur", showDirection);
    input.addEventListener("change", () => {
      const code = (languageTyped(input.value) || {}).code;
      if (!code) return say("Choose a language from the list.", "bad");
      const chosen = { [side]: code, [other]: code === direction[other] ? direction[side] : direction[other] };
      input.blur();
      choose(chosen.from, chosen.to);
    });
  }
  byId("swap").addEventListener("click", () => choose(direction.to, direction.from));
  readDirection();
  return true;
}

// `start` and `end` count code points, as Python does.
function markedSentence({ sentence, start, end }) {
  const piece = (from, to) => [...sentence].slice(from, to).join("");
  return [piece(0, start), element("mark", {}, piece(start, end)), piece(end)];
}

const exampleOf = (example) => quotation(markedSentence(example.source), markedSentence(example.target));

function reasons(evidence) {
  const names = { paths: "Other languages", text: "Texts", space: "Word vectors", encoder: "Encoder" };
  const parts = Object.entries(evidence).flatMap(([kind, support]) => [
    element("p", {}, element("b", {}, `${names[kind] || kind}: `), element("bdi", {}, support.because || "")),
    ...(support.examples || []).map(exampleOf),
  ]);
  return element("details", {}, element("summary", {}, "why?"), parts);
}
