// Runs axe's checks for WCAG 2.2 AA. Its contrast check is slow, so that gets one element for each look that text has.
async () => {
  const looks = new Map();
  function visit(element, behind) {
    const { backgroundColor, backgroundImage, opacity, color, fontSize, fontWeight } = getComputedStyle(element);
    const layer = [backgroundColor, backgroundImage, opacity].join();
    if (layer !== "rgba(0, 0, 0, 0),none,1") behind += layer;
    const hasText = element.value || [...element.childNodes].some((node) => node instanceof Text && node.data.trim());
    // Axe passes over what is hidden or disabled, and over punctuation, so none of those may stand for other text.
    const isJudged = element.checkVisibility() && element.clientWidth !== 1 && !element.closest(":disabled");
    const look = [element.tagName, behind, color, fontSize, fontWeight, isJudged, /\w\w/.test(element.textContent)].join();
    if (hasText && !looks.has(look)) looks.set(look, element);
    for (const child of element.children) visit(child, behind);
  }
  visit(document.documentElement, "");
  looks.forEach((element) => element.toggleAttribute("data-sample"));
  axe.configure({ rules: [{ id: "color-contrast", selector: "[data-sample]" }] });
  const { violations } = await axe.run({ runOnly: ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa", "wcag22aa"], resultTypes: ["violations"] });
  looks.forEach((element) => element.toggleAttribute("data-sample"));
  return violations.flatMap(({ id, nodes }) => nodes.map(({ html, failureSummary }) => `${id}: ${html}\n${failureSummary}`));
}
