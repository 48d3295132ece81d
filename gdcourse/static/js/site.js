// Small behaviours that any page may use. Every page works without them.

for (const link of document.querySelectorAll(".top nav a")) {
  if (link.pathname === location.pathname) link.setAttribute("aria-current", "page");
}

function closeMenus(except) {
  for (const menu of document.querySelectorAll(".menu[open]")) if (!menu.contains(except)) menu.open = false;
}

document.addEventListener("keydown", (event) => event.key === "Escape" && closeMenus(null));

document.addEventListener("click", async ({ target }) => {
  closeMenus(target);
  // <button type="button" data-copy="id"> copies the input with that id.
  const button = target.closest("[data-copy]");
  if (!button) return;
  const field = document.getElementById(button.dataset.copy);
  field.select();
  if (!navigator.clipboard) return;
  await navigator.clipboard.writeText(field.value);
  button.textContent = "Copied";
});
