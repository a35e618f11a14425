// The report's lists: each can be searched, and a table sorted.
"use strict";

// Case, accents and vowel signs should not keep a search from finding a word.
const fold = (text) =>
  text.normalize("NFD").replace(/[\p{M}\p{Cf}\u0640]/gu, "").toLowerCase().replaceAll("ς", "σ").replaceAll("ı", "i");

const collator = new Intl.Collator();

for (const listing of document.querySelectorAll(".listing")) {
  const search = listing.querySelector("input");
  const rows = [...listing.querySelectorAll("tbody tr, .proposal")];
  const texts = rows.map((row) => fold([...row.children].map((part) => part.textContent).join(" ")));

  const filter = () => {
    const terms = fold(search.value).split(/\s+/);
    rows.forEach((row, at) => (row.hidden = !terms.every((term) => texts[at].includes(term))));
    const shown = rows.filter((row) => !row.hidden).length;
    listing.querySelector("output").textContent = `${shown} of ${rows.length}`;
    if (search.value) listing.querySelector("details")?.setAttribute("open", "");
  };
  search.addEventListener("input", filter);
  filter();

  const heads = [...listing.querySelectorAll("th")];
  heads.forEach((head, column) =>
    head.addEventListener("click", () => {
      const sign = head.getAttribute("aria-sort") === "ascending" ? -1 : 1;
      heads.forEach((other) => other.removeAttribute("aria-sort"));
      head.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
      const key = (row) => row.cells[column].dataset.value ?? row.cells[column].textContent;
      const compare = head.classList.contains("number") ? (a, b) => a - b : collator.compare;
      // An undefined value goes last in either direction.
      const order = (a, b) => (a === "") - (b === "") || sign * compare(a, b);
      listing.querySelector("tbody").append(...[...rows].sort((a, b) => order(key(a), key(b))));
    }),
  );
}
