// Follows a regrade while it runs, and shows its outcome once it has ended.

const PAUSE = 1000;
const form = document.getElementById("regrade");

async function follow() {
  const html = await fetch(location.pathname).then((response) => response.text()).catch(() => "");
  const fresh = new DOMParser().parseFromString(html, "text/html").getElementById("regrade");
  if (fresh && !("running" in fresh.dataset)) return form.replaceWith(fresh);
  // The buttons stay in place, so that none loses the focus or a click.
  if (fresh) form.querySelector("[data-progress]").replaceWith(fresh.querySelector("[data-progress]"));
  setTimeout(follow, PAUSE);
}

setTimeout(follow, PAUSE);
