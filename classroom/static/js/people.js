// Offers the browser's own time zone. Without this, times are shown in the section's.

const zone = Intl.DateTimeFormat().resolvedOptions().timeZone;
const takes = (field) => !field.options || [...field.options].some((option) => option.value === zone);

for (const field of document.querySelectorAll("[data-zone=guess]")) if (takes(field)) field.value = zone;

for (const button of document.querySelectorAll("[data-zone-for]")) {
  const field = document.getElementById(button.dataset.zoneFor);
  if (!takes(field) || field.value === zone) continue;
  button.textContent = `Use this device's zone, ${zone.replaceAll("_", " ")}`;
  button.parentElement.hidden = false;
  button.addEventListener("click", () => (field.value = zone));
}
