// The posts, their orders, and the periods that they span.

const MOST_BARS = 48;
const MONTHS = "Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec".split(" ");
const CATEGORY_NAMES = {
  grave: "Grave",
  serious: "Serious",
  moderate: "Moderate",
  mild: "Mild",
  possible: "Only possible",
  unchecked: "Not checked",
  nothing_found: "Nothing found",
};

function takeBlocks(kind) {
  return [...document.querySelectorAll(`script.${kind}`)].map((block) => {
    block.remove();
    return JSON.parse(block.textContent);
  });
}

function unpack([id, checksum, text, time, url, audience, venue, status, rank, priority, suggested, exposed, findings]) {
  return {
    id, text, url, venue, status, rank, suggested, exposed,
    key: `${id}:${checksum}`,
    category: about.categories[rank],
    priority: priority ?? 0,
    time: time ?? "",
    month: time ? 12 * time.slice(0, 4) + (time.slice(5, 7) - 1) : NaN,
    audience: audience ?? "unknown",
    findings: findings.map(([aspect, percent, confident, spans]) => ({ aspect, percent, confident, spans })),
    searched: null,
  };
}

const [about] = takeBlocks("about");
const posts = takeBlocks("posts").flat().map(unpack);
const aspectsChecked = about.aspects.filter((name) => name !== "neutral").length;

const oldestFirst = (a, b) => (a.time < b.time ? -1 : a.time > b.time ? 1 : 0);
const comparisons = {
  priority: (a, b) => b.priority - a.priority || a.rank - b.rank || oldestFirst(b, a),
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

function periodName(start, end) {
  if (start === end) return monthName(start);
  if (end - start < 11) return `${MONTHS[start % 12]}–${monthName(end)}`;
  return [...new Set([start, end].map((month) => Math.floor(month / 12)))].join("–");
}

function periods(length) {
  const all = [];
  for (let start = firstMonth - (firstMonth % length); start <= lastMonth; start += length) {
    const end = start + length - 1;
    all.push({ start, name: periodName(start, end), value: `${start},${end}` });
  }
  return all;
}
const bars = periods(barLength);
