// The People and rules view: groups, rules, past decisions and the next question.

import { api } from "./api.js";
import { audiencePicker, everyone, groupName, recipients } from "./audience.js";
import { announce, byId, counted, element, fill, inWords } from "./dom.js";

const CIRCLES = ["family", "close_friends", "casual_friends", "outsiders"];
const POSTS_AT_ONCE = 20;

let groups = [];
let postsShown = POSTS_AT_ONCE;

const option = (value, label = value, selected = false) => element("option", { value, selected }, label);
const peopleOf = (parties) => parties.flatMap((party) => party.people);
const namedGroups = () => groups.filter((group) => group.name !== null).map((group) => group.name);

export async function showPeople(about) {
  const aspects = Object.keys(about.aspects).sort();
  fill("rule-aspect", aspects.map((aspect) => option(aspect, inWords(aspect))), option("", "anything"));
  await refresh();
}

async function refresh() {
  groups = await api("GET", "groups");
  fill("groups", groups.map(groupRow));
  const hasPeople = everyone(groups).length > 0;
  for (const panel of ["rules", "history", "question"]) byId(`${panel}-panel`).hidden = !hasPeople;
  if (!hasPeople) return;
  const [rules, posts, question] = await Promise.all(
    ["rules", `history?last=${postsShown + 1}`, "question"].map((path) => api("GET", path)),
  );
  const noRules = "None yet. They are learned from your decisions, and you can state your own.";
  fill("rules", rules.length ? rules.map(ruleRow) : element("li.quiet", noRules));
  const latest = posts.toReversed().slice(0, postsShown);
  fill("history", latest.length ? latest.map(postRow) : element("li.quiet", "None yet. Copying a post records one."));
  byId("older").hidden = posts.length <= postsShown;
  fill("question", questionForm(question));
  fill("rule-about", option("me", "you"), option("anyone"), namedGroups().map((name) => option(name)));
  offerRecipients();
}

/** Make a change, say what was learned from it, and show the new state. */
async function change(message, method, path, body) {
  const { learning } = await api(method, path, body);
  const news = learning
    ? [...learning.warnings, ...learning.added.map((rule) => `New rule: ${rule}`), ...learning.dropped.map((rule) => `Dropped: ${rule}`)]
    : [];
  await refresh();
  announce([message, ...news].join(" "));
}

function groupRow(group) {
  const select = element(
    "select",
    { "aria-label": `Circle of ${group.name}`, "data-key": `circle ${group.name}` },
    option("", "no circle"),
    CIRCLES.map((circle) => option(circle, inWords(circle), circle === group.circle)),
  );
  select.onchange = () => change("Circle saved.", "POST", "groups/circle", { group: group.name, circle: select.value || null });
  const summary = element("summary", element("strong", groupName(group)), element("span.quiet", ` ${group.people.length}`));
  return element("li.split", element("details", summary, element("p", group.people.join(", "))), group.name !== null && select);
}

function ruleRow(rule) {
  const decisions = Object.values(rule.support).reduce((sum, count) => sum + count, 0);
  const origin = rule.number ? "Stated by you" : "Learned";
  const behind = element("details", element("summary.quiet", `${origin}; explains ${counted(decisions, "decision")}`));
  const listPosts = async () => {
    const posts = (await api("GET", "history")).filter((post) => Object.hasOwn(rule.support, post.id));
    behind.append(element("ul.list", posts.map(postRow)));
  };
  behind.addEventListener("toggle", listPosts, { once: true });
  const drop = () => change("Rule dropped.", "POST", "rules/drop", { sentence: rule.sentence });
  return element(
    "li.split",
    element("div", element("p.sentence", inWords(rule.sentence)), behind),
    element("button", { onclick: drop, "aria-label": `Drop: ${rule.sentence}` }, "Drop"),
  );
}

function postRow(post) {
  const shared = new Set(peopleOf(post.shared_with));
  const hidden = new Set(peopleOf(post.hidden_from));
  const counts = `shown to ${shared.size}, hidden from ${hidden.size}`;
  const summary = element("summary", inWords(post.title), element("div.quiet", [post.date, counts, post.note].filter(Boolean).join(" · ")));
  const details = element("details", summary);
  details.addEventListener("toggle", () => details.append(correctionForm(post, shared)), { once: true });
  return element("li", details);
}

function correctionForm(post, chosen) {
  const touched = new Set(); // Someone who joined later has no decision, and keeps none.
  const onChange = (people) => people.forEach((person) => touched.add(person));
  const save = () => change("Corrected.", "POST", "history/correct", { id: post.id, ...recipients([...touched], chosen) });
  const erase = () => change("Erased.", "DELETE", `history?${new URLSearchParams({ id: post.id })}`);
  return element(
    "div",
    audiencePicker(groups, chosen, { onChange }),
    element("div.row", element("button", { onclick: save }, "Save the correction"), element("button", { onclick: erase }, "Erase")),
  );
}

function questionForm(question) {
  const subjects = question.post.about.join(", ") || "you";
  const conditions = Object.entries(question.post.attributes).map(([name, value]) => inWords(`${name} is ${value}`));
  const chosen = new Set();
  const answer = () => change("Answer recorded.", "POST", "question", { post: question.post, ...recipients(everyone(groups), chosen) });
  return [
    // The service asks who should not see it, but here a tick always means "may see it".
    element("p.sentence", `Who may see a post about ${subjects} when ${conditions.join(" and ")}?`),
    element("p.quiet", "Tick them. Of all questions, this one teaches the most."),
    audiencePicker(groups, chosen),
    element("button", { onclick: answer, "data-key": "answer" }, "Answer"),
  ];
}

function offerRecipients() {
  const kind = byId("rule-kind").value;
  byId("rule-who").multiple = kind === "only";
  const names = ["hidden", "only"].includes(kind) ? namedGroups() : everyone(groups).sort();
  fill("rule-who", names.map((name) => option(name)));
}

byId("rule-kind").onchange = offerRecipients;

byId("rule-form").onsubmit = async (event) => {
  event.preventDefault();
  const [kind, aspect, about] = ["kind", "aspect", "about"].map((part) => byId(`rule-${part}`).value);
  const who = Array.from(byId("rule-who").selectedOptions, (selected) => selected.value);
  await change("Rule added.", "POST", "rules", { about, [kind]: kind === "only" ? who : who[0], attributes: aspect ? { aspect } : {} });
};

byId("join-form").onsubmit = async (event) => {
  event.preventDefault();
  const people = byId("join-people").value.split("\n").filter((name) => name.trim());
  await change("Added.", "POST", "groups/join", { group: byId("join-group").value, people, new: true });
  event.target.reset();
};

byId("contacts").onchange = async ({ target }) => {
  const [file] = target.files;
  const content = new Blob([await file.arrayBuffer()], { type: "application/octet-stream" });
  target.value = "";
  const read = await api("POST", `groups/import?${new URLSearchParams({ name: file.name })}`, content);
  await refresh();
  announce(`Read ${counted(read.groups, "group")} and ${counted(read.people, "person", "people")}.`);
};

byId("older").onclick = () => {
  postsShown += POSTS_AT_ONCE;
  return refresh();
};
