const search = document.getElementById("search");
const choosers = [...document.querySelectorAll("#filters select")];
const sections = [...document.querySelectorAll(".section")];
const texts = new Map();

// Less the repro, whose boilerplate would match nearly any word.
function textOf(entry) {
  if (!texts.has(entry)) {
    const parts = [...entry.children].filter((part) => !part.matches(".repro"));
    texts.set(entry, parts.map((part) => part.textContent).join(" ").toLowerCase());
  }
  return texts.get(entry);
}

function filter() {
  const words = search.value.toLowerCase().split(/\s+/).filter(Boolean);
  const chosen = choosers.filter((chooser) => chooser.value);
  const fits = (entry) =>
    chosen.every(({ dataset, value }) => entry.dataset[dataset.key]?.split("\n").includes(value)) &&
    words.every((word) => textOf(entry).includes(word));
  const isFiltered = words.length + chosen.length > 0;
  for (const section of sections) {
    const entries = [...section.querySelectorAll(".entry")];
    for (const entry of entries) entry.hidden = !fits(entry);
    const shown = entries.filter((entry) => !entry.hidden).length;
    section.querySelector(".shown").textContent = isFiltered ? `${shown} shown` : "";
    if (isFiltered && shown > 0 && shown <= 100) section.open = true;
  }
}

async function copyRepro(entry) {
  const source = entry?.querySelector("div.repro pre");
  if (!source) return;
  const said = document.getElementById("said");
  try {
    await navigator.clipboard.writeText(source.textContent);
    said.textContent = "Copied.";
  } catch {
    // A page that is served without TLS has no clipboard.
    entry.open = source.parentElement.open = true;
    getSelection().selectAllChildren(source);
    said.textContent = "Selected: press Ctrl-C.";
  }
}

function move(step) {
  const stops = [...document.querySelectorAll(".section > summary, .section[open] > .entry:not([hidden]) > summary")];
  const here = document.activeElement.closest(".entry, .section")?.querySelector("summary");
  stops[Math.max(0, stops.indexOf(here) + step)]?.focus();
}

const keys = {
  "/": () => search.focus(),
  j: () => move(1),
  k: () => move(-1),
  c: () => copyRepro(document.activeElement.closest(".entry")),
};

document.getElementById("filters").addEventListener("input", filter);
document.addEventListener("click", ({ target }) => {
  if (target.matches(".copy")) copyRepro(target.closest(".entry"));
});
document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  const isTyping = event.target.matches("input, select");
  const action = isTyping ? event.key === "Enter" && keys.j : keys[event.key];
  if (!action) return;
  event.preventDefault();
  action();
});
