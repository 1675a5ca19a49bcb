"use strict";
// Every post is in memory, but only a screenful or two is on the page. Text goes in as text nodes.

const POSTS_AT_ONCE = 40;
const LONG_POST = 700;
const MOST_BARS = 48;
const KINDS = {
  found: "Reveal something",
  unchecked: "Could not be checked",
  nothing_found: "Nothing found",
};
const UNCHECKED = { empty: "no text to read", other_language: "in another language" };
const MONTHS = "Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec".split(" ");

const byId = (id) => document.getElementById(id);
const number = new Intl.NumberFormat("en").format;
const counted = (n, noun) => `${number(n)} ${noun}${n === 1 ? "" : "s"}`;
const lists = { and: new Intl.ListFormat("en-GB"), or: new Intl.ListFormat("en-GB", { type: "disjunction" }) };
const listed = (items, word = "and") => lists[word].format(items);
const spaced = (name) => name.replaceAll("_", " ");
const titled = (name) => spaced(name).replace(/^./u, (first) => first.toUpperCase());
const folded = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").replaceAll("’", "'").toLowerCase();

function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children.filter(Boolean));
  return node;
}

function withShare(node, share) {
  node.style.setProperty("--share", `${100 * share}%`);
  return node;
}

// The data

function takeBlocks(kind) {
  return [...document.querySelectorAll(`script.${kind}`)].map((block) => {
    block.remove();
    return JSON.parse(block.textContent);
  });
}

function unpack([id, text, time, url, audience, venue, status, priority, suggested, exposed, findings]) {
  return {
    id, text, url, venue, status, priority, suggested, exposed, findings,
    time: time ?? "",
    month: time ? 12 * time.slice(0, 4) + (time.slice(5, 7) - 1) : NaN,
    audience: audience ?? "unknown",
    kind: status in UNCHECKED ? "unchecked" : status,
    searched: null,
  };
}

const [about] = takeBlocks("about");
const posts = takeBlocks("posts").flat().map(unpack);
const circles = (bits, word) => listed(about.circles.filter((_, i) => bits & (1 << i)).map(spaced), word);
const searched = (post) => (post.searched ??= folded(`${post.text} ${post.id} ${post.venue ?? ""}`));

const oldestFirst = (a, b) => (a.time < b.time ? -1 : a.time > b.time ? 1 : 0);
const kindRank = { found: 0, unchecked: 1, nothing_found: 2 };
const comparisons = {
  priority: (a, b) => kindRank[a.kind] - kindRank[b.kind] || b.priority - a.priority || oldestFirst(b, a),
  newest: (a, b) => oldestFirst(b, a),
  oldest: (a, b) => !a.time - !b.time || oldestFirst(a, b),
};
const orders = {};
const inOrder = (name) => (orders[name] ??= [...posts].sort(comparisons[name]));

// Months count from year 0. The chart's bars are the shortest periods that fit.
const monthName = (month) => `${MONTHS[month % 12]} ${Math.floor(month / 12)}`;
const dated = posts.filter((post) => post.time).map((post) => post.month);
const firstMonth = dated.reduce((a, b) => Math.min(a, b), Infinity);
const lastMonth = dated.reduce((a, b) => Math.max(a, b), -Infinity);
const barLength = [1, 3, 6, 12, 120, 1200].find((n) => (lastMonth - firstMonth) / n < MOST_BARS) ?? 12000;

function periods(length) {
  const all = [];
  for (let start = firstMonth - (firstMonth % length); start <= lastMonth; start += length) {
    const end = start + length - 1;
    const year = Math.floor(start / 12);
    const name =
      length === 1 ? monthName(start)
      : length < 12 ? `${MONTHS[start % 12]}–${monthName(end)}`
      : length === 12 ? `${year}`
      : `${year}–${Math.floor(end / 12)}`;
    all.push({ start, name, year, value: `${start},${end}` });
  }
  return all;
}
const bars = periods(barLength);

// The filters: their controls are the only state.

const filters = Object.fromEntries(["search", "status", "aspect", "audience", "period"].map((id) => [id, byId(id)]));
const defaultStatus = posts.some((post) => post.kind === "found") ? "found" : "";
let matches = [];

function fillFilters() {
  const option = (value, name) => element("option", { value }, name);
  const group = (label, options) => element("optgroup", { label }, ...options);
  const present = new Set(posts.flatMap((post) => post.findings.map(([aspect]) => aspect)));
  const audiences = [...new Set(posts.map((post) => post.audience))].sort();
  const periodOptions = (all) => all.map(({ value, name }) => option(value, name)).reverse();

  filters.status.value = defaultStatus;
  filters.aspect.append(option("", "Any"));
  for (const name of new Set(about.groups)) {
    const members = [...about.aspects.keys()].filter((i) => about.groups[i] === name && present.has(i));
    const whole = members.length > 1 ? [option(members, `${titled(name)}: any`)] : [];
    const each = members.map((i) => option(i, titled(about.aspects[i])));
    if (members.length) filters.aspect.append(group(titled(name), [...whole, ...each]));
  }
  filters.audience.append(option("", "Any"), ...audiences.map((name) => option(name, titled(name))));
  filters.audience.disabled = audiences.length < 2;
  filters.period.append(option("", "Any"));
  if (barLength < 12) filters.period.append(group("Years", periodOptions(periods(12))));
  filters.period.append(group("Bars of the chart", periodOptions(bars)));
  filters.period.disabled = !dated.length;
}

function choose(name, value) {
  filters[name].value = value;
  refresh(name);
}

function toggle(name, value) {
  choose(name, filters[name].value === `${value}` ? "" : value);
}

/** Each chart follows every filter but its own, so that it shows what choosing a bar would give. */
function refresh(changed) {
  // Only posts that reveal something have aspects, so the later of two such choices wins.
  if (filters.aspect.value && filters.status.value !== "found") {
    if (changed === "status") filters.aspect.value = "";
    else filters.status.value = "found";
  }
  const { search, status, aspect, audience, period } = Object.fromEntries(
    Object.entries(filters).map(([name, control]) => [name, control.value]),
  );
  const words = folded(search).split(/\s+/).filter(Boolean);
  const aspects = new Set(aspect ? aspect.split(",").map(Number) : []);
  const [from, to] = period.split(",").map(Number);
  const byAspect = about.aspects.map(() => 0);
  const byBar = bars.map(() => ({ found: 0, unchecked: 0, nothing_found: 0 }));
  let otherKinds = 0;

  matches = [];
  for (const post of inOrder(byId("order").value)) {
    if (audience && post.audience !== audience) continue;
    if (!words.every((word) => searched(post).includes(word))) continue;
    const inPeriod = !period || (post.month >= from && post.month <= to);
    const hasAspect = !aspect || post.findings.some(([i]) => aspects.has(i));
    if (inPeriod) for (const [i] of post.findings) byAspect[i]++;
    if (hasAspect && post.time) byBar[Math.floor((post.month - bars[0].start) / barLength)][post.kind]++;
    if (!inPeriod || !hasAspect) continue;
    if (!status || post.kind === status) matches.push(post);
    else otherKinds++;
  }

  for (const total of byId("totals").children) total.ariaPressed = total.value === status;
  showAspects(byAspect, aspects);
  showTimeline(byBar, from, to);
  showPosts(words.length ? otherKinds : 0);
  byId("clear").hidden = !(search || aspect || audience || period) && status === defaultStatus;
}

// The summary

function showTotals() {
  const count = (field, value) => posts.reduce((n, post) => n + (post[field] === value), 0);
  const causes = Object.entries(UNCHECKED)
    .filter(([status]) => count("status", status))
    .map(([status, cause]) => `${number(count("status", status))} ${status === "empty" ? "with " : ""}${cause}`);
  const exposed = posts.filter((post) => post.exposed && post.audience !== "unknown").length;
  const notes = {
    found: `Of ${counted(posts.length, "post")}${exposed ? `; ${number(exposed)} shown too widely` : ""}`,
    unchecked: causes.length ? `${listed(causes)}. Look at these yourself.` : "Every post was read",
    nothing_found: "Not proof that they are safe",
  };
  for (const [kind, name] of Object.entries(KINDS)) {
    byId("totals").append(element(
      "button",
      { className: `total ${kind}`, value: kind, onclick: () => { choose("status", kind); revealPosts(); } },
      element("b", {}, number(count("kind", kind))),
      element("span", {}, name.toLowerCase()),
      element("span", { className: "quiet" }, notes[kind]),
    ));
    byId("legend").append(element("li", { className: kind }, name));
  }
}

function showSource() {
  const span = new Set(dated.length ? [firstMonth, lastMonth].map(monthName) : []);
  byId("source").textContent = [
    [listed(about.platforms), about.source].filter(Boolean).join(": "),
    counted(posts.length, "post"),
    [...span].join(" to "),
    about.reposts && `${counted(about.reposts, "repost")} skipped`,
  ].filter(Boolean).join(" · ");
  byId("basis").textContent =
    `Suggested audiences follow ${about.basis}. An aspect without figures ` +
    `is kept to family and close friends at most. Files read: ${listed(about.files)}.`;
}

/** A chart is one tab stop, and keeps the focus when it is drawn anew. */
function fillChart(chart, buttons) {
  const focused = chart.contains(document.activeElement) && buttons.find((x) => x.value === document.activeElement.value);
  const stop = focused || buttons.find((x) => x.ariaPressed === "true") || buttons[0];
  for (const button of buttons) button.tabIndex = button === stop ? 0 : -1;
  chart.replaceChildren(...buttons);
  if (focused) focused.focus({ preventScroll: true });
}

function showAspects(counts, chosen) {
  const shown = [...counts.keys()].filter((i) => counts[i] || chosen.has(i)).sort((a, b) => counts[b] - counts[a]);
  fillChart(byId("aspects"), shown.map((i) => withShare(
    element(
      "button",
      { value: i, ariaPressed: chosen.has(i), onclick: () => { toggle("aspect", i); revealPosts(); } },
      element("span", {}, titled(about.aspects[i])),
      element("span", {}, number(counts[i])),
    ),
    counts[i] / (counts[shown[0]] || 1),
  )));
  if (!shown.length) byId("aspects").append(element("p", {}, "Nothing was found here."));
  byId("all-aspects").hidden = shown.length <= 6;
}

function showTimeline(counts, from, to) {
  const sizes = counts.map((bar) => bar.found + bar.unchecked + bar.nothing_found);
  const peak = Math.max(0, ...sizes);
  const undated = posts.length - dated.length;
  byId("peak").textContent =
    (peak ? `The tallest bar is ${bars[sizes.indexOf(peak)].name}, with ${counted(peak, "post")}.` : "No post to show.") +
    (undated ? ` Left out for want of a date: ${number(undated)}.` : "");
  fillChart(byId("timeline"), bars.map(({ name, value, start }, i) => {
    const kinds = Object.keys(KINDS).filter((kind) => counts[i][kind]);
    const parts = kinds.map((kind) => `${number(counts[i][kind])} ${KINDS[kind].toLowerCase()}`);
    const title = `${name}: ${parts.join(", ") || "no posts"}`;
    return element(
      "button",
      { value, title, ariaLabel: title, ariaPressed: start >= from && start <= to, onclick: () => toggle("period", value) },
      ...kinds.map((kind) => withShare(element("span", { className: kind }), counts[i][kind] / peak)),
    );
  }));
}

function showAxis() {
  const byYear = lastMonth - firstMonth >= 24;
  const starts = bars.filter((bar) => !byYear || bar.start % 12 === 0);
  const step = Math.ceil(starts.length / (byYear ? 7 : 4));
  const named = new Set(starts.filter((_, i) => i % step === 0));
  byId("axis").append(...bars.map((bar, i) => {
    const fits = named.has(bar) && (bars.length < 8 || i < 0.9 * bars.length - 1);
    return element("span", {}, fits && (byYear ? `${bar.year}` : bar.name));
  }));
}

// The posts

/** The stretches that hold evidence, in order. Python counted them, so they are in code points. */
function evidence(post) {
  const merged = [];
  for (const [, , start, end] of [...post.findings].sort((a, b) => a[2] - b[2])) {
    const last = merged.at(-1);
    if (last && start <= last[1]) last[1] = Math.max(last[1], end);
    else merged.push([start, end]);
  }
  return merged;
}

function postText(post) {
  const characters = [...post.text];
  const spans = evidence(post);
  const slice = (start, end) => characters.slice(start, end).join("");
  const mark = (start, end) => element("mark", {}, slice(start, end));
  const paragraph = (...parts) => element("p", { className: "text" }, ...parts);
  const whole = paragraph(
    ...spans.flatMap(([start, end], i) => [slice(spans[i - 1]?.[1] ?? 0, start), mark(start, end)]),
    slice(spans.at(-1)?.[1] ?? 0),
  );
  if (characters.length <= LONG_POST) return post.text.trim() ? [whole] : [];
  const quotes = spans.map(([start, end]) => mark(start, Math.min(end, start + LONG_POST)));
  return [
    paragraph(...(quotes.length ? quotes : [slice(0, LONG_POST / 2)]).flatMap((quote) => [quote, " … "])),
    element("details", {}, element("summary", {}, "The whole post"), whole),
  ];
}

function advice({ kind, status, audience, suggested, exposed }) {
  if (kind === "unchecked") return [`Not checked: ${UNCHECKED[status]}.`, "It may still reveal something."];
  if (kind === "nothing_found") return ["Nothing found.", ""];
  const suggestion = suggested ? `Suggested for ${circles(suggested)}${exposed ? " only" : ""}.` : "Suggested for no one.";
  return [exposed && audience !== "unknown" ? `Should not reach ${circles(exposed, "or")}.` : "", suggestion];
}

function postCard(post) {
  const { time, audience, url } = post;
  const [warning, detail] = advice(post);
  const chips = post.findings.map(([i, percent, start, end]) => element(
    "button",
    { tabIndex: -1, title: [...post.text].slice(start, end).join(""), onclick: () => { choose("aspect", i); revealPosts(); } },
    `${titled(about.aspects[i])} `,
    element("span", { className: "quiet" }, `${Math.min(percent, 99)}%`),
  ));
  return element(
    "li",
    { className: `post ${post.kind}`, tabIndex: -1 },
    element(
      "div",
      { className: "facts quiet" },
      time && element("time", { dateTime: time }, `${Number(time.slice(8, 10))} ${monthName(post.month)}`),
      audience !== "unknown" && element("b", {}, titled(audience)),
      post.venue && element("bdi", {}, post.venue),
      url
        ? element("a", { href: url, target: "_blank", rel: "noreferrer" }, "Open the post")
        : element("span", {}, "Post ", element("bdi", {}, post.id)),
    ),
    ...postText(post),
    chips.length && element("div", { className: "chips" }, ...chips),
    element("p", { className: "advice" }, warning && element("b", {}, warning), ` ${detail}`),
  );
}

function showPosts(otherKinds) {
  const status = filters.status.value;
  byId("posts-title").textContent =
    status === "found" && byId("order").value === "priority" ? "Most worth deleting" : (KINDS[status] ?? "All posts");
  byId("count").replaceChildren(matches.length ? counted(matches.length, "post") : "No post matches");
  if (otherKinds) {
    const widen = () => { choose("status", ""); filters.status.focus(); };
    byId("count").append(" · ", element("button", { className: "link", onclick: widen }, `${number(otherKinds)} more among all posts`));
  }
  byId("posts").replaceChildren();
  showMore();
}

function showMore() {
  const list = byId("posts");
  const cards = matches.slice(list.children.length, list.children.length + POSTS_AT_ONCE).map(postCard);
  list.append(...cards);
  const left = matches.length - list.children.length;
  Object.assign(byId("more"), { hidden: !left, textContent: `Show more (${number(left)} left)` });
  return cards[0];
}

/** After a choice made far from the list, as on a phone, bring the list into view. */
function revealPosts() {
  const { top } = byId("browse").getBoundingClientRect();
  if (top < 0 || top > innerHeight) byId("browse").scrollIntoView();
}

// The keyboard

function moveInChart(event) {
  const buttons = [...event.currentTarget.querySelectorAll("button")].filter((x) => x.offsetParent);
  const at = buttons.indexOf(event.target);
  const places = { ArrowUp: at - 1, ArrowLeft: at - 1, ArrowDown: at + 1, ArrowRight: at + 1, Home: 0, End: buttons.length - 1 };
  const next = buttons[places[event.key]];
  if (!next) return;
  event.preventDefault();
  [event.target.tabIndex, next.tabIndex] = [-1, 0];
  next.focus();
}

function shortcut(event) {
  if (event.ctrlKey || event.metaKey || event.altKey || event.target.matches("input, select")) return;
  const post = event.target.closest(".post");
  const next = {
    "/": () => filters.search,
    j: () => (post ? (post.nextElementSibling ?? showMore()) : byId("posts").firstElementChild),
    k: () => post?.previousElementSibling,
  }[event.key]?.();
  if (!next) return;
  event.preventDefault();
  next.focus();
}

function toggleAllAspects() {
  const whole = byId("aspects").classList.toggle("whole");
  Object.assign(byId("all-aspects"), { ariaExpanded: whole, textContent: whole ? "Show fewer" : "Show all aspects" });
}

function clearFilters() {
  for (const control of Object.values(filters)) control.value = "";
  choose("status", defaultStatus);
  filters.status.focus();
}

byId("filters").addEventListener("input", (event) => refresh(event.target.id));
byId("clear").onclick = clearFilters;
byId("more").onclick = () => showMore().focus();
byId("all-aspects").onclick = toggleAllAspects;
byId("aspects").onkeydown = byId("timeline").onkeydown = moveInChart;
document.addEventListener("keydown", shortcut);

fillFilters();
showSource();
showTotals();
showAxis();
refresh();
byId("history").hidden = !dated.length;
document.querySelector("main").hidden = false;
