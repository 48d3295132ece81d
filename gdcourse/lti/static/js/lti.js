document.getElementById("return")?.submit();

// A platform answers each login request once, so a second click could only fail.
document.getElementById("new-tab")?.addEventListener("submit", ({ target }) => {
  target.hidden = true;
  document.getElementById("opened").hidden = false;
});
