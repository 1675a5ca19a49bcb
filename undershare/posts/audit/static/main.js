// The page is drawn from one object, `view`: the filters, the order, and the reader's place.
// It is kept in the browser's history entry and never in the address, which would hold the search.

const POSTS_ON_A_PAGE = 50;
const FIRST_VIEW = { ...NO_FILTERS, order: "priority", page: 0, place: null };
const SAVED_VIEW = `view-${posts[0].key}-${posts.at(-1).key}`;

const controls = byId("filters").elements;
const cards = () => [...byId("posts").children];
const lastPage = () => Math.max(0, Math.ceil(selection.posts.length / POSTS_ON_A_PAGE) - 1);
const unmarked = () => selection.posts.filter((post) => marks.of(post) === "none");

let view = FIRST_VIEW;
let selection;
let isTyping = false;
let isPrinting = false;

// What never changes

function showSource() {
  const count = (category) => sum(posts.map((post) => post.category === category));
  const worst = ["grave", "serious"].filter(count).map((category) => `something ${category} in ${number(count(category))}`);
  const found = worst.length ? listed(worst) : "nothing grave or serious";
  const unchecked = count("unchecked") ? ` It could not check ${number(count("unchecked"))}.` : "";
  byId("headline").textContent = `Of your ${counted(posts.length, "post")}, the model found ${found}.${unchecked}`;

  const span = new Set(dated.length ? [firstMonth, lastMonth].map(monthName) : []);
  byId("source").textContent = [
    [listed(about.platforms), about.source].filter(Boolean).join(": "),
    [...span].join(" to "),
    `${counted(aspectsChecked, "aspect")} checked`,
    about.reposts && `${counted(about.reposts, "repost")} skipped`,
  ].filter(Boolean).join(" · ");
  const unread = Object.entries(about.unread).map(([kind, files]) => `${kind} (${number(files)})`);
  byId("unread").textContent = unread.length ? `Files not read: ${unread.join("; ")}` : "";
  byId("basis").textContent =
    `Suggested audiences follow ${about.basis}. Where there are no figures, a grave aspect is suggested ` +
    `for no one, and any other for family and close friends at most. Files read: ${listed(about.files)}.`;
}

function fillFilters() {
  const option = (value, name) => element("option", { value }, name);
  const group = (label, options) => element("optgroup", { label }, ...options);
  const present = new Set(posts.flatMap((post) => post.findings.map((finding) => finding.aspect)));
  const audiences = [...new Set(posts.map((post) => post.audience))].sort();
  const periodOptions = (all) => all.map(({ value, name }) => option(value, name)).reverse();

  for (const name of ["category", "aspect", "audience", "period"]) controls[name].append(option("", "Any"));
  controls.category.append(...about.categories.map((name) => option(name, CATEGORY_NAMES[name])));
  for (const name of new Set(about.groups)) {
    const members = about.aspects.filter((_, i) => about.groups[i] === name && present.has(i));
    const whole = members.length > 1 ? [option(`group:${name}`, `${titled(name)}: any`)] : [];
    const each = members.map((aspect) => option(aspect, titled(aspect)));
    if (members.length) controls.aspect.append(group(titled(name), [...whole, ...each]));
  }
  controls.audience.append(...audiences.map((name) => option(name, titled(name))));
  controls.audience.disabled = audiences.length < 2;
  if (barLength < 12) controls.period.append(group("Years", periodOptions(periods(12))));
  controls.period.append(group("Bars of the chart", periodOptions(bars)));
  controls.period.disabled = !dated.length;
}

// Drawing

function draw() {
  selection = select(view);
  view = { ...view, page: Math.min(view.page, lastPage()) };
  for (const control of controls) {
    if (control.type === "checkbox") control.checked = view[control.name];
    else if (control.value !== view[control.name]) control.value = view[control.name];
  }
  showTotals(selection, view);
  showAspects(selection);
  showTimeline(selection);
  showHeading();
  showPosts();
}

function showHeading() {
  const inWords = (control) => {
    if (control.type === "checkbox") return "weak findings hidden";
    return control.type === "search" ? `“${control.value}”` : control.selectedOptions[0].text;
  };
  const active = [...controls].filter((control) => control.name in NO_FILTERS && view[control.name]);
  const left = active.length ? unmarked().length : 0;
  byId("count").textContent = selection.posts.length ? counted(selection.posts.length, "post") : "No post matches";
  byId("chosen").textContent = active.map(inWords).join(" · ");
  byId("clear").hidden = !active.length;
  for (const mark of ["keep", "delete"]) {
    const textContent = `Mark ${left < selection.posts.length ? "the other" : "all"} ${number(left)} to ${mark}`;
    Object.assign(byId(`${mark}-rest`), { textContent, hidden: left < 2 });
  }
}

function showPosts() {
  const start = view.page * POSTS_ON_A_PAGE;
  const shown = isPrinting ? selection.posts : selection.posts.slice(start, start + POSTS_ON_A_PAGE);
  byId("posts").replaceChildren();
  for (const post of shown) byId("posts").append(postCard(post, selection, isPrinting));
  byId("pages").hidden = !lastPage();
  byId("page").textContent = `Page ${number(view.page + 1)} of ${number(lastPage() + 1)}`;
  byId("previous").disabled = view.page === 0;
  byId("next").disabled = view.page === lastPage();
}

function showList() {
  const [toDelete, toKeep] = ["delete", "keep"].map((mark) => sum(posts.map((post) => marks.of(post) === mark)));
  byId("marked").replaceChildren(
    element("b", {}, `${number(toDelete)} to delete`),
    ` · ${number(toKeep)} to keep`,
    storage.works ? "" : ". This browser is not saving your marks: download the list before you leave.",
  );
  byId("list").hidden = !toDelete && !toKeep && !marks.undoable.length;
  byId("forget").hidden = !toDelete && !toKeep;
  byId("undo").hidden = !marks.undoable.length;
  byId("download").disabled = byId("show-list").disabled = !toDelete;
}

// Changing the view, and coming back to it

/** Back undoes each change, and all the typing of one search at once. */
function change(changes, { typed = false } = {}) {
  const continues = typed && isTyping;
  isTyping = typed;
  if (!continues) remember();
  view = { ...view, page: 0, place: null, ...changes };
  draw();
  if (!continues) history.pushState(view, "");
  rememberSoon();
}

/** Choosing what is already chosen clears that filter. */
function toggle(name, value) {
  const reveals = name === "category" && value === "possible" ? { confident: false } : {};
  change({ [name]: view[name] === value ? "" : value, ...reveals });
}

function remember() {
  if (isPrinting) return;
  const isAmongPosts = byId("posts").getBoundingClientRect().top < 0;
  const topmost = isAmongPosts && cards().find((card) => card.getBoundingClientRect().bottom > 40);
  view = { ...view, place: topmost ? topmost.post.key : null };
  history.replaceState(view, "");
  storage.write(SAVED_VIEW, { ...view, search: "", page: view.search ? 0 : view.page });
}

/** Browsers limit how often the history may be written. */
function rememberSoon() {
  clearTimeout(rememberSoon.timer);
  rememberSoon.timer = setTimeout(remember, 150);
}

/** A saved view may come from an earlier report, which had other choices. */
function restore(saved) {
  clearTimeout(rememberSoon.timer);
  isTyping = false;
  view = { ...FIRST_VIEW, ...saved };
  for (const { name, options } of controls) {
    if (options && ![...options].some((option) => option.value === view[name])) view[name] = FIRST_VIEW[name];
  }
  draw();
  if (view.place) goToPost(view.place)?.scrollIntoView();
  else if (byId("posts").getBoundingClientRect().top < 0) byId("browse").scrollIntoView();
}

/** Turn to the page that has the post, if it is among those selected, and return its card. */
function goToPost(key) {
  const position = selection.posts.findIndex((post) => post.key === key);
  if (position < 0) return null;
  const page = Math.floor(position / POSTS_ON_A_PAGE);
  if (page !== view.page) {
    view = { ...view, page };
    showPosts();
  }
  return cards()[position % POSTS_ON_A_PAGE];
}

function turnPage(step) {
  change({ page: view.page + step });
  byId("browse").scrollIntoView();
  cards()[0].focus({ preventScroll: true });
}

/** After a choice made far from the list, as on a phone, bring the list into view. */
function revealPosts() {
  const { top } = byId("browse").getBoundingClientRect();
  if (top < 0 || top > innerHeight) byId("browse").scrollIntoView();
}

// Marking

/** Unless the list goes by marks, its cards stay as they are, with any long post left open. */
function showMarks() {
  showList();
  if (view.mark) return draw();
  cards().forEach(showMark);
  showHeading();
}

function markAll(chosen, mark) {
  marks.set(chosen, mark);
  showMarks();
  remember();
}

/** Returns whether the post is still in the list. If not, the next one has taken its place. */
function markPost(card, mark) {
  const position = cards().indexOf(card);
  markAll([card.post], marks.of(card.post) === mark ? "none" : mark);
  if (!card.isConnected) (cards()[position] ?? cards().at(-1))?.focus();
  return card.isConnected;
}

function undo() {
  const post = marks.undo();
  showMarks();
  if (post) goToPost(post.key)?.focus();
}

// The keyboard and the printer

function step(card, direction) {
  if (!card) return cards().find((each) => each.getBoundingClientRect().bottom > 40)?.focus();
  const next = cards()[cards().indexOf(card) + direction];
  if (next) return next.focus();
  if (view.page + direction < 0 || view.page + direction > lastPage()) return;
  turnPage(direction);
  cards().at(direction > 0 ? 0 : -1).focus();
}

function shortcut(event) {
  if (event.ctrlKey || event.metaKey || event.altKey || event.target.matches("[type=search], select")) return;
  const card = event.target.closest(".post");
  const markAndStep = (mark) => card && markPost(card, mark) && step(card, 1);
  const action = {
    "/": () => controls.search.focus(),
    j: () => step(card, 1),
    k: () => step(card, -1),
    d: () => markAndStep("delete"),
    s: () => markAndStep("keep"),
    u: undo,
  }[event.key];
  if (!action) return;
  event.preventDefault();
  action();
}

function setPrinting(printing) {
  if (printing === isPrinting) return;
  isPrinting = printing;
  showPosts();
}

/** Call `handle` with the button that was clicked within an element. */
function onButtons(id, handle) {
  byId(id).onclick = ({ target }) => {
    const button = target.closest("button");
    if (button) handle(button);
  };
}

byId("filters").onsubmit = (event) => event.preventDefault();
byId("filters").oninput = ({ target }) => {
  const value = target.type === "checkbox" ? target.checked : target.value;
  change({ [target.name]: value }, { typed: target.type === "search" });
};
for (const [chart, filter] of [["totals", "category"], ["aspects", "aspect"], ["timeline", "period"]]) {
  byId(chart).onkeydown = moveInChart;
  onButtons(chart, (button) => {
    toggle(filter, button.value);
    revealPosts();
  });
}
onButtons("posts", (button) => {
  if (button.matches(".mark")) return markPost(button.closest(".post"), button.value);
  change({ aspect: button.value });
  revealPosts();
});
byId("clear").onclick = () => {
  change(NO_FILTERS);
  controls.mark.focus();
};
byId("show-list").onclick = () => {
  change({ ...NO_FILTERS, mark: "delete" });
  byId("browse").scrollIntoView();
};
byId("skip").onclick = () => controls.search.focus();
byId("previous").onclick = () => turnPage(-1);
byId("next").onclick = () => turnPage(1);
byId("keep-rest").onclick = () => markAll(unmarked(), "keep");
byId("delete-rest").onclick = () => markAll(unmarked(), "delete");
byId("forget").onclick = () => markAll(posts.filter((post) => marks.of(post) !== "none"), "none");
byId("undo").onclick = undo;
byId("download").onclick = downloadList;
byId("all-aspects").onclick = toggleAllAspects;
addEventListener("keydown", shortcut);
addEventListener("scroll", rememberSoon);
addEventListener("beforeunload", remember);
addEventListener("popstate", (event) => restore(event.state));
addEventListener("storage", (event) => {
  if (event.key?.endsWith("marks") === false) return;
  marks.load();
  showMarks();
});
addEventListener("beforeprint", () => setPrinting(true));
addEventListener("afterprint", () => setPrinting(false));
matchMedia("print").onchange = (event) => setPrinting(event.matches);

history.scrollRestoration = "manual";
marks.load();
fillFilters();
showSource();
showAxis();
showList();
byId("history").hidden = !dated.length;
document.querySelector("main").hidden = false;
restore(history.state ?? storage.read(SAVED_VIEW));
