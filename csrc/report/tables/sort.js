// A click on a column's head sorts by it, and a second reverses the order. Empty cells go last.
const collator = new Intl.Collator(undefined, {numeric: true});
for (const head of document.querySelectorAll("th")) {
  head.addEventListener("click", () => {
    const sign = head.getAttribute("aria-sort") === "ascending" ? -1 : 1;
    for (const other of head.parentNode.cells) other.removeAttribute("aria-sort");
    head.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");

    const body = head.closest("table").tBodies[0];
    const rows = Array.from(body.rows, row => {
      const cell = row.cells[head.cellIndex];
      return {row, text: cell.textContent.trim(), number: Number(cell.dataset.n)};
    });
    const order = (a, b) =>
      isNaN(a.number - b.number) ? collator.compare(a.text, b.text) : a.number - b.number;
    rows.sort((a, b) => !a.text - !b.text || sign * order(a, b));
    body.replaceChildren();
    for (const {row} of rows) body.append(row);
  });
}
