// What a post reveals: marks behind its words, and a list.

import { element, inWords } from "./dom.js";

const NOT_CHECKED = "Not checked: this is not in a language that the detector reads. It is cleared for nobody.";

const tone = (finding) => (finding.confident ? finding.severity : "possible");

/** The text in stretches, each marked by the worst finding that covers it. */
export function marked(text, findings) {
  const characters = Array.from(text); // The service counts code points, not UTF-16 units.
  const tones = Array(characters.length).fill(null);
  // The worst comes first, and so is painted last.
  for (const finding of findings.toReversed()) {
    for (const [start, end] of finding.spans) tones.fill(tone(finding), start, end);
  }
  const stretches = [];
  for (let start = 0, end = 1; start < characters.length; end++) {
    if (tones[end] === tones[start]) continue;
    const words = characters.slice(start, end).join("");
    stretches.push(tones[start] ? element(`mark.${tones[start]}`, words) : words);
    start = end;
  }
  return stretches;
}

export function findingsList(text, answer) {
  if (answer.reason === "empty") return [];
  const characters = Array.from(text);
  const item = (finding) =>
    element(
      `li.finding.${tone(finding)}`,
      element("strong", inWords(finding.name)),
      element("span.chip", finding.severity),
      element("span.quiet", `${Math.min(99, Math.round(100 * finding.probability))}%`),
      element("div.places", finding.spans.map((span) => element("q", characters.slice(...span).join("")))),
    );
  const section = (heading, findings) =>
    findings.length ? [element("h3", heading), element("ul.list", findings.map(item))] : [];
  const nothing = `Nothing found among the ${answer.aspects_checked} aspects checked. That does not make it safe to post.`;
  return [
    answer.status === "not_checked" && element("p.notice.unchecked", NOT_CHECKED),
    answer.status === "nothing_found" && element("p.notice.nothing_found", nothing),
    section("It reveals", answer.aspects.filter((finding) => finding.confident)),
    section("It possibly reveals", answer.aspects.filter((finding) => !finding.confident)),
  ];
}
