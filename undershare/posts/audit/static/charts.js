// The totals and the two charts. Every bar is a button that filters the list.

const FEW_ASPECTS = 8;
const CATEGORY_NOTES = {
  grave: "Could put you at risk",
  serious: "Could be used against you",
  moderate: "Partly identifies you",
  mild: "Everyday details",
  possible: "Weak findings alone",
  unchecked: "Look at these yourself",
  nothing_found: "No proof of safety",
};

const sum = (counts) => counts.reduce((a, b) => a + b, 0);

function withFraction(node, fraction) {
  node.style.setProperty("--fraction", `${100 * fraction}%`);
  return node;
}

/** A chart is one tab stop, and keeps the focus when it is drawn anew. */
function fillChart(chart, buttons) {
  const focused = chart.contains(document.activeElement) && buttons.find((x) => x.value === document.activeElement.value);
  const stop = focused || buttons.find((x) => x.ariaPressed === "true") || buttons[0];
  for (const button of buttons) button.tabIndex = button === stop ? 0 : -1;
  chart.replaceChildren(...buttons);
  if (focused) focused.focus({ preventScroll: true });
}

function moveInChart(event) {
  const buttons = [...event.currentTarget.querySelectorAll("button")].filter((x) => x.offsetParent);
  const at = buttons.indexOf(event.target);
  const targets = { ArrowUp: at - 1, ArrowLeft: at - 1, ArrowDown: at + 1, ArrowRight: at + 1, Home: 0, End: buttons.length - 1 };
  const next = buttons[targets[event.key]];
  if (!next) return;
  event.preventDefault();
  event.target.tabIndex = -1;
  next.tabIndex = 0;
  next.focus();
}

function showTotals({ byCategory }, view) {
  fillChart(byId("totals"), about.categories.map((category, i) => element(
    "button",
    { className: `total ${category}`, value: category, ariaPressed: category === view.category },
    element("b", {}, number(byCategory[i])),
    element("span", {}, CATEGORY_NAMES[category]),
    element("small", {}, category === "possible" && view.confident ? "Hidden" : CATEGORY_NOTES[category]),
  )));
}

/** The gravest aspects come first, and among those the commonest. */
function showAspects({ byAspect, aspects }) {
  const level = (i) => about.categories.indexOf(about.severities[i]);
  const shown = [...byAspect.keys()].filter((i) => byAspect[i] || aspects.has(i));
  shown.sort((a, b) => level(a) - level(b) || byAspect[b] - byAspect[a]);
  const most = Math.max(1, ...byAspect);
  fillChart(byId("aspects"), shown.map((i) => withFraction(
    element(
      "button",
      { className: about.severities[i], value: about.aspects[i], ariaPressed: aspects.has(i) },
      element("span", {}, titled(about.aspects[i])),
      element("span", {}, number(byAspect[i])),
    ),
    byAspect[i] / most,
  )));
  if (!shown.length) byId("aspects").append(element("p", { className: "quiet" }, "Nothing was found in these posts."));
  byId("all-aspects").hidden = shown.length <= FEW_ASPECTS;
}

function toggleAllAspects() {
  const whole = byId("aspects").classList.toggle("whole");
  Object.assign(byId("all-aspects"), { ariaExpanded: whole, textContent: whole ? "Show fewer" : "Show all aspects" });
}

function showTimeline({ byBar, from, to, undated }) {
  const sizes = byBar.map(sum);
  const peak = Math.max(0, ...sizes);
  byId("peak").textContent =
    (peak ? `Most in ${bars[sizes.indexOf(peak)].name}: ${counted(peak, "post")}.` : "No dated post to show.") +
    (undated ? ` Not shown: ${number(undated)} without a date.` : "");
  fillChart(byId("timeline"), bars.map(({ name, value, start }, bar) => {
    const present = about.categories.map((category, i) => [category, byBar[bar][i]]).filter(([, count]) => count);
    const parts = present.map(([category, count]) => `${number(count)} ${CATEGORY_NAMES[category].toLowerCase()}`);
    const title = `${name}: ${parts.join(", ") || "no posts"}`;
    return element(
      "button",
      { value, title, ariaLabel: title, ariaPressed: start >= from && start <= to },
      ...present.map(([className, count]) => withFraction(element("span", { className }), count / peak)),
    );
  }));
}

function showAxis() {
  const ends = new Set([bars[0], bars.at(-1)].filter(Boolean));
  byId("axis").append(...[...ends].map((bar) => element("span", {}, bar.name)));
}
