// One post in the list. Each finding has a number, which also follows the words that show it.

const LONG_POST = 700;
const AROUND_A_MATCH = 60;
const NOT_CHECKED = { empty: "it has no text", other_language: "it is in a language that the model does not read" };

const toneOf = (finding) => (finding.confident ? about.severities[finding.aspect] : "possible");
const overlaps = (spans, start, end) => spans.some(([from, to]) => from < end && to > start);

function badge(finding, findings) {
  return element("span", { className: `badge ${toneOf(finding)}` }, `${findings.indexOf(finding) + 1}`);
}

/** The characters from start to end, cut wherever a finding or a match starts or stops. */
function markedText(characters, findings, matches, [start, end]) {
  const edges = [...findings.flatMap((finding) => finding.spans), ...matches].flat().filter((at) => at > start && at < end);
  const cuts = [...new Set([start, ...edges, end])].sort((a, b) => a - b);
  return cuts.slice(1).flatMap((to, i) => {
    const from = cuts[i];
    const covering = findings.filter((finding) => overlaps(finding.spans, from, to));
    const ending = covering.filter((finding) => to === end || finding.spans.some((span) => span[1] === to));
    let words = characters.slice(from, to).join("");
    if (overlaps(matches, from, to)) words = element("b", { className: "match" }, words);
    if (covering.length) words = element("mark", { className: toneOf(covering[0]) }, words);
    return [words, ...ending.map((finding) => badge(finding, findings))];
  });
}

/** The stretches of a long post that are worth showing first, in order and without overlap. */
function excerpts(length, findings, matches) {
  const around = matches.map(([start, end]) => [Math.max(0, start - AROUND_A_MATCH), Math.min(length, end + AROUND_A_MATCH)]);
  const merged = [];
  for (const [start, end] of [...findings.flatMap((finding) => finding.spans), ...around].sort((a, b) => a[0] - b[0])) {
    const last = merged.at(-1);
    if (last && start <= last[1] + 1) last[1] = Math.max(last[1], end);
    else merged.push([start, end]);
  }
  return merged.length ? merged : [[0, LONG_POST / 2]];
}

/** Python counted the spans, so they are in code points. */
function postText(text, findings, search, inFull) {
  const characters = [...text];
  const matches = search.spans(characters);
  const marked = (span) => markedText(characters, findings, matches, span);
  const paragraph = (parts) => element("p", { className: "text" }, ...parts);
  const whole = () => paragraph(marked([0, characters.length]));
  if (!text.trim()) return [];
  if (inFull || characters.length <= LONG_POST) return [whole()];
  const details = element("details", {}, element("summary", {}, "The whole post"));
  details.addEventListener("toggle", () => details.append(whole()), { once: true });
  return [paragraph(excerpts(characters.length, findings, matches).flatMap((span) => [...marked(span), " … "])), details];
}

function findingsKey(findings) {
  const entry = (finding) => element(
    "button",
    { className: "finding", value: about.aspects[finding.aspect], tabIndex: -1 },
    badge(finding, findings),
    ` ${titled(about.aspects[finding.aspect])} `,
    element("span", { className: "quiet" }, `${Math.min(finding.percent, 99)}%`),
  );
  const confident = findings.filter((finding) => finding.confident).map(entry);
  const weak = findings.filter((finding) => !finding.confident).map(entry);
  return [
    confident.length && element("div", { className: "findings" }, ...confident),
    weak.length && element("div", { className: "findings weak quiet" }, "Possibly", ...weak),
  ];
}

function advice({ category, status, audience, suggested, exposed }) {
  const circles = (bits) => listed(about.circles.filter((_, i) => bits & (1 << i)).map(spaced));
  if (status in NOT_CHECKED) {
    const start = category === "unchecked" ? "Not checked" : "Checked only for identifiers";
    return `${start}: ${NOT_CHECKED[status]}.`;
  }
  if (category === "nothing_found") return `None of the ${aspectsChecked} aspects checked was found.`;
  const whom = suggested ? `${circles(suggested)}${exposed ? " only" : ""}` : "no one";
  return exposed && audience !== "unknown" ? `Shown too widely: suggested for ${whom}.` : `Suggested for ${whom}.`;
}

function facts(post, search) {
  const { time, audience, venue, url } = post;
  const place = [...(venue ?? "")];
  return element(
    "div",
    { className: "facts quiet" },
    element("b", {}, CATEGORY_NAMES[post.category]),
    time && element("time", { dateTime: time }, `${Number(time.slice(8, 10))} ${monthName(post.month)}`),
    audience !== "unknown" && element("span", {}, titled(audience)),
    venue && element("bdi", {}, ...markedText(place, [], search.spans(place), [0, place.length])),
    url
      ? element("a", { href: url, target: "_blank", rel: "noreferrer" }, "Open the post")
      : element("span", {}, "Post ", element("bdi", {}, post.id)),
  );
}

function postCard(post, { search, isShown }, inFull = false) {
  const findings = post.findings.filter(isShown);
  const markButton = (value) => element("button", { className: "button mark", value }, titled(value));
  const card = element(
    "li",
    { className: `post ${post.category}`, tabIndex: -1, post },
    facts(post, search),
    ...postText(post.text, findings, search, inFull),
    ...findingsKey(findings),
    element(
      "div",
      { className: "decision" },
      element("p", { className: "advice quiet" }, advice(post)),
      element("div", { className: "actions", role: "group", ariaLabel: "Your mark" }, markButton("keep"), markButton("delete")),
    ),
  );
  showMark(card);
  return card;
}

function showMark(card) {
  card.dataset.mark = marks.of(card.post);
  for (const button of card.querySelectorAll("button.mark")) button.ariaPressed = button.value === card.dataset.mark;
}
