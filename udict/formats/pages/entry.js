// Drawing a dictionary's entry. Every text becomes a text node, so no word is ever taken for markup.

function element(tag, attributes, ...children) {
  const made = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children.flat().filter(Boolean));
  return made;
}

function percent(confidence) {
  if (confidence < 0.01) return "<1%";
  return confidence > 0.99 ? ">99%" : `${Math.round(100 * confidence)}%`;
}

function between(separator, nodes) {
  return nodes.flatMap((node, place) => (place ? [separator, node] : [node]));
}

// Each sense has `words`, which are nodes, and may have a `part`, a `gloss` and a `note`.
function senseList(senses) {
  const items = senses.map((sense) =>
    element("li", {},
      element("div", { dir: "auto" },
        sense.part && element("bdi", { class: "part" }, sense.part),
        between(", ", sense.words)),
      sense.gloss && element("div", { dir: "auto" }, sense.gloss),
      sense.note && element("div", { class: "quiet", dir: "auto" }, sense.note)));
  return items.length ? element("ol", { class: items.length > 1 ? "senses" : "senses single" }, items) : null;
}

// Each guess has a `word`, which is a node, and may have a `confidence` and a node that says `why`.
function predictionList(guesses) {
  const items = guesses.map((guess) =>
    element("li", {},
      guess.word,
      guess.confidence != null && element("span", { class: "confidence" }, percent(guess.confidence)),
      guess.why));
  const heading = element("h3", {}, "Predicted, not checked");
  return items.length ? element("section", { class: "predicted" }, heading, element("ul", {}, items)) : null;
}

function quotation(...sentences) {
  return element("blockquote", {}, sentences.map((sentence) => element("div", { dir: "auto" }, sentence)));
}
