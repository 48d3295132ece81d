// Ticking many rows of a table at once, and narrowing it by typing.

const plain = (text) => text.toLowerCase().replaceAll("đ", "d").normalize("NFKD").replace(/\p{M}/gu, "");

for (const all of document.querySelectorAll("[data-tick-all]")) {
  const { form } = all;
  const rows = [...all.closest("table").tBodies[0].rows].filter((row) => row.querySelector("input"));
  const box = (row) => row.querySelector("input");
  const count = form.querySelector("[data-ticked]");
  const search = form.querySelector("[data-narrow]");

  all.addEventListener("change", () => {
    for (const row of rows) if (!row.hidden) box(row).checked = all.checked;
  });
  form.addEventListener("change", () => {
    if (count) count.textContent = `${rows.filter((row) => box(row).checked).length} ticked`;
  });
  search?.addEventListener("input", () => {
    const wanted = plain(search.value.trim());
    for (const row of rows) row.hidden = !plain(row.querySelector("th").textContent).includes(wanted);
    all.checked = false;
  });
  search?.addEventListener("keydown", (event) => event.key === "Enter" && event.preventDefault());
}
