"use strict";
const [form, search, verdict, place, shown] =
  ["filter", "search", "verdict", "place", "shown"].map((id) => document.getElementById(id));

const names = [...place.options].slice(1).map((option) => option.text.toLowerCase());

// Read from the page once, so that a keystroke only compares strings.
let index;
function buildIndex() {
  const text = (node) => node.textContent.toLowerCase();
  const searched = (result) =>
    result.localName === "p"
      ? [...result.childNodes].filter((node) => node.className !== "unsearched")
      : [...result.querySelectorAll("summary, dd:not(.unsearched)")];
  // A line that counts many results has the place of each, or shares the list of an earlier line.
  const lists = [...document.querySelectorAll("[data-places]")].map((node) => node.dataset.places.split(" "));
  return [...document.querySelectorAll(".case")].map((node) => ({
    node,
    text: `${node.id.toLowerCase()} ${text(node.querySelector(".clause"))}`,
    results: [...node.querySelectorAll(".result")].map((result) => ({
      node: result,
      text: searched(result).map(text).join(" "),
      ...result.dataset,
      places: lists[result.dataset.list] ?? [result.dataset.place],
    })),
  }));
}

function apply() {
  index ??= buildIndex();
  const words = search.value.toLowerCase().split(/\s+/).filter(Boolean);
  const visible = [];
  let matched = 0;
  let total = 0;
  for (const group of index) {
    const rest = words.filter((word) => !group.text.includes(word));
    let here = 0;
    for (const result of group.results) {
      const lacking = rest.filter((word) => !result.text.includes(word));
      const fits = (number) =>
        (!place.value || number === place.value) &&
        lacking.every((word) => result.list && names[number].includes(word));
      const hasVerdict = !verdict.value || result.verdict === verdict.value || verdict.value in result;
      const matches = hasVerdict ? result.places.filter(fits).length : 0;
      if (result.node.hidden !== !matches) result.node.hidden = !matches;
      here += matches;
      total += result.places.length;
    }
    group.node.hidden = here === 0;
    if (here) visible.push(group.node);
    matched += here;
  }
  if (visible.length === 1) visible[0].open = true;
  shown.value = matched === total ? "" : `${matched} of ${total} results`;
}

function choose(wanted) {
  search.value = wanted.search ?? "";
  verdict.value = wanted.verdict ?? "";
  place.value = wanted.place ?? "";
  apply();
}

form.hidden = false;
form.addEventListener("input", apply);
form.addEventListener("submit", (event) => event.preventDefault());
form.addEventListener("reset", () => choose({}));

document.addEventListener("click", (event) => {
  const link = event.target.closest("a[data-search], a[data-verdict]");
  if (!link) return;
  event.preventDefault();
  choose(link.dataset);
  document.getElementById("cases").scrollIntoView();
});

// Paper cannot be clicked, so open what an approver must see, and close it again afterwards.
let opened = [];
addEventListener("beforeprint", () => {
  opened = [...document.querySelectorAll(":is(.case.problem, .fold, .gap.left-out):not([open])")];
  for (const node of opened) node.open = true;
});
addEventListener("afterprint", () => {
  for (const node of opened) node.open = false;
});
