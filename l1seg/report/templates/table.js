const body = document.querySelector("#essays tbody");
const rows = [...body.rows];
const search = document.querySelector("#search");
const show = document.querySelector("#show");

function filter() {
  const words = search.value.toLowerCase();
  for (const row of rows) {
    const wanted = !show.value || row.classList.contains(show.value);
    row.hidden = !(wanted && row.textContent.toLowerCase().includes(words));
  }
}
search.addEventListener("input", filter);
show.addEventListener("change", filter);

const collator = new Intl.Collator(undefined, { numeric: true });
const headers = document.querySelectorAll("#essays th");
headers.forEach((header, column) => {
  header.addEventListener("click", () => {
    const first = header.classList.contains("number") ? "descending" : "ascending";
    const flipped = header.ariaSort === "ascending" ? "descending" : "ascending";
    const order = header.ariaSort ? flipped : first;
    headers.forEach((other) => other.removeAttribute("aria-sort"));
    header.ariaSort = order;
    const sign = order === "ascending" ? 1 : -1;
    const text = (row) => row.cells[column].textContent;
    rows.sort((a, b) => sign * collator.compare(text(a), text(b)));
    body.replaceChildren();
    rows.forEach((row) => body.append(row));
  });
});
