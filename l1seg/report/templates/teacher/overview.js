// Search, filter and sort. Only a page of rows is in the document, so a large class stays quick.
const body = document.querySelector("#essays tbody");
const search = document.querySelector("#search");
const show = document.querySelector("#show");
const seenForm = document.querySelector("#seen");
const rest = document.querySelector("#rest");
const pageSize = Number(rest.dataset.pageSize);
const isLive = seenForm.method === "post";

// Some letters have no accent to take off, but are typed as plain ones all the same.
const PLAIN = { ø: "o", ł: "l", đ: "d", ð: "d", ı: "i", ß: "ss", æ: "ae", œ: "oe", þ: "th", "’": "'" };
const plain = (text) =>
  text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase().replace(/[^ -~]/g, (c) => PLAIN[c] ?? c);

const heldBack = body.querySelector("template")?.content.children ?? [];
const essays = [...body.rows, ...heldBack].map((row, need) => {
  const [who, , words] = row.cells;
  const name = who.firstChild.textContent;
  return {
    row,
    name,
    need,
    flagged: -Number(row.dataset.flagged ?? 0),
    words: -Number(words.textContent),
    searched: plain(`${name} ${who.querySelector("small")?.title ?? ""}`),
  };
});

const viewKey = `l1seg ${location.pathname.replace(/index\.html$/, "")}`;
const view = { search: "", show: "", sort: "need", sign: 1, rows: pageSize };
Object.assign(view, JSON.parse(stored("sessionStorage", viewKey)));
search.value = view.search;
show.value = view.show;
view.show = show.value; // a filter that nothing is left in is no longer offered
if (!show.value) show.value = "";

function dropSeenBadges() {
  for (const { row } of essays) {
    if (row.dataset.new && !isLive && isSeen(row.dataset.new)) {
      delete row.dataset.new;
      row.querySelector(".new").remove();
    }
  }
  seenForm.hidden = !essays.some(({ row }) => row.dataset.new);
}

const collator = new Intl.Collator(undefined, { numeric: true });

function update(change) {
  Object.assign(view, change);
  stored("sessionStorage", viewKey, JSON.stringify(view));
  const { sort, sign } = view;
  const words = plain(view.search).split(/\s+/);
  const isShown = (row) =>
    !view.show || (view.show === "new" ? row.dataset.new : row.className === view.show);
  const wanted = essays
    .filter(({ row, searched }) => isShown(row) && words.every((word) => searched.includes(word)))
    .sort((a, b) => sign * (sort === "name" ? collator.compare(a.name, b.name) : a[sort] - b[sort]));
  body.replaceChildren(...wanted.slice(0, view.rows).map(({ row }) => row));

  const hasMore = wanted.length > view.rows;
  rest.hidden = wanted.length > 0 && !hasMore;
  rest.lastElementChild.hidden = !hasMore;
  rest.firstElementChild.textContent = hasMore
    ? `Showing ${view.rows.toLocaleString("en")} of ${wanted.length.toLocaleString("en")}.`
    : "No essay matches.";
  for (const button of document.querySelectorAll("[data-sort]")) {
    const direction = sign > 0 ? "ascending" : "descending";
    button.parentElement.ariaSort = button.dataset.sort === sort ? direction : null;
  }
}

search.addEventListener("input", () => update({ search: search.value, rows: pageSize }));
show.addEventListener("change", () => update({ show: show.value, rows: pageSize }));
rest.lastElementChild.addEventListener("click", () => update({ rows: view.rows + pageSize }));
for (const button of document.querySelectorAll("[data-sort]")) {
  const { sort } = button.dataset;
  button.addEventListener("click", () => update({ sort, sign: sort === view.sort ? -view.sign : 1 }));
}

if (!isLive) {
  // Some browsers give each file its own storage, so an essay's page cannot tell this one.
  for (const type of ["click", "auxclick"]) {
    body.addEventListener(type, ({ target }) => {
      const unseen = target.closest("td:first-child a")?.closest("tr").dataset.new;
      if (unseen) markSeen(unseen);
    });
  }
  seenForm.addEventListener("submit", (event) => {
    event.preventDefault();
    essays.forEach(({ row }) => row.dataset.new && markSeen(row.dataset.new));
    dropSeenBadges();
    update();
  });
}

// Back may bring this page out of the browser's memory, as it was before an essay was opened.
addEventListener("pageshow", ({ persisted }) => {
  if (persisted && isLive) location.reload();
  if (persisted) dropSeenBadges();
});
document.querySelector(".tools").hidden = false;
dropSeenBadges();
update();
