// Every page works without this. It fills in slow views, suggests words, and lets a review go by keyboard.
"use strict";

const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const pause = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

// Null if the server is gone.
async function fetched(address, options) {
  const text = await fetch(address, options).then((response) => response.text(), () => null);
  const lost = document.getElementById("lost");
  if (lost) lost.hidden = text !== null;
  return text === null ? null : new DOMParser().parseFromString(text, "text/html");
}

async function fillIn() {
  const busy = "[aria-busy=true]";
  for (let delay = 50; document.querySelector(busy); delay = Math.min(delay * 1.3, 1000)) {
    await pause(delay);
    const page = await fetched(location.href);
    for (const old of page ? all(busy) : []) {
      const fresh = page.getElementById(old.id);
      if (!old.isConnected || fresh?.matches(busy)) continue;
      // The page has another shape now, as after an error.
      if (!fresh) return document.querySelector("main").replaceWith(page.querySelector("main"));
      old.replaceWith(fresh);
    }
  }
}

function suggest(search, list) {
  let chosen = -1;
  let isAsking = false;
  const choose = (at) => {
    chosen = at;
    all("li", list).forEach((item, place) => item.setAttribute("aria-selected", place === at));
    if (at < 0) search.removeAttribute("aria-activedescendant");
    else search.setAttribute("aria-activedescendant", list.children[at].id);
  };
  const show = (rows) => {
    list.replaceChildren(
      ...rows.map(({ word, frequency }, at) => {
        const item = Object.assign(document.createElement("li"), { id: `suggestion-${at}`, role: "option" });
        item.append(word, Object.assign(document.createElement("small"), { textContent: frequency.toLocaleString("en") }));
        return item;
      }),
    );
    list.hidden = !rows.length;
    search.setAttribute("aria-expanded", !list.hidden);
    choose(-1);
  };
  // Only the last word is completed, so that a phrase or a pair can be typed.
  const last = /[^\s,،]*$/;
  const take = (item) => (search.value = search.value.replace(last, () => item.firstChild.data));

  search.addEventListener("input", async () => {
    choose(-1);
    if (isAsking) return;
    isAsking = true;
    for (let asked = null; asked !== search.value; ) {
      const word = (asked = search.value).match(last)[0];
      const ask = () => fetch(`/suggestions?${new URLSearchParams({ word })}`).then((response) => response.json());
      const rows = word && !/[*?]/.test(word) ? await ask().catch(() => []) : [];
      if (asked === search.value) show(document.activeElement === search ? rows : []);
    }
    isAsking = false;
  });
  search.addEventListener("keydown", (event) => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    const places = list.children.length + 1;
    if (step) choose(((chosen + 1 + step + places) % places) - 1);
    else if (event.key === "Escape" && !list.hidden) show([]);
    else return event.key === "Enter" && chosen >= 0 && take(list.children[chosen]);
    event.preventDefault();
  });
  search.addEventListener("blur", () => show([]));
  list.addEventListener("mousedown", (event) => event.preventDefault());
  list.addEventListener("click", (event) => {
    if (event.target.closest("li") && take(event.target.closest("li"))) search.form.submit();
  });
}

// Decisions are saved in the order in which they were made, however fast that is.
let saving = Promise.resolve();

async function save(id, action, body) {
  const page = await fetched(action, { method: "POST", body });
  const card = document.getElementById(id);
  const fresh = page?.getElementById(id);
  const output = card.querySelector("output");
  // The list may be another by now, if the corpus has grown.
  if (fresh?.querySelector("h3").textContent !== card.querySelector("h3").textContent) {
    const problem = page ? page.querySelector("[role=alert].problem")?.textContent : "Not saved.";
    output.textContent = problem ?? "Saved. The corpus has changed, so load this page again.";
    output.className = problem ? "problem" : "";
    if (problem) card.scrollIntoView({ block: "nearest" });
    return;
  }
  const hadFocus = card.contains(document.activeElement);
  card.dataset.state = fresh.dataset.state;
  card.querySelector("form").replaceWith(fresh.querySelector("form"));
  document.getElementById("progress").replaceChildren(...page.getElementById("progress").childNodes);
  if (hadFocus) card.focus({ preventScroll: true });
}

document.addEventListener("submit", (event) => {
  const card = event.target.closest(".proposal");
  if (!card) return;
  event.preventDefault();
  const request = [card.id, event.target.action, new URLSearchParams(new FormData(event.target, event.submitter))];
  saving = saving.then(() => save(...request));
});

document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.target.matches("input, textarea, select")) return;
  // On a keyboard for another script, a key goes by its place.
  const key = (/^[ -~]$/.test(event.key) ? event.key : event.code.replace("Key", "")).toLowerCase();
  const cards = all(".proposal");
  const card = event.target.closest(".proposal");
  const move = (step) => {
    const next = card ? cards[cards.indexOf(card) + step] : (cards.find((own) => own.dataset.state === "open") ?? cards[0]);
    next?.focus({ preventScroll: true });
    next?.scrollIntoView({ block: "nearest" });
  };
  const step = { j: 1, k: -1, ...(card && { arrowdown: 1, arrowup: -1 }) }[key];
  if (key === "/") document.getElementById("search")?.focus();
  else if (step && cards.length) move(step);
  else if (card && !event.repeat && (key === "a" || key === "r")) {
    card.querySelector(`[data-key=${key}]`)?.click();
    move(1);
  } else if (card && key === "u") {
    // Its button appears once the decision is saved.
    saving.then(() => document.querySelector(`#${card.id} [data-key=u]`)?.click());
  } else return;
  event.preventDefault();
});

document.addEventListener("click", async ({ target }) => {
  if (!target.matches(".copy")) return;
  await navigator.clipboard.writeText(target.previousElementSibling.textContent);
  target.textContent = "Copied";
});

if (document.getElementById("search")) suggest(document.getElementById("search"), document.getElementById("suggestions"));
fillIn();
