// The Write view: check the post as it is typed, choose its audience, and copy it.

import { api } from "./api.js";
import { audiencePicker, everyone, recipients } from "./audience.js";
import { announce, byId, capitalised, counted, element, fill, inWords } from "./dom.js";
import { findingsList, marked } from "./findings.js";

const TYPING_PAUSE_MS = 180;

let groups = [];
let outgoing = null; // The text that would be copied, and the service's answer about it.
let chosen = new Set();
let recorded = null; // The text and id of the last post recorded from here.
let edition = 0; // Counts the edits, so that a slow answer never replaces a newer one.
let aspectsShown = "";
let timer;
const ownChoices = new Map(); // For each person whose tick the user changed, that tick.

export async function showWrite() {
  groups = await api("GET", "groups");
  ownChoices.clear();
  recorded = null;
  await check();
}

function edited() {
  edition++;
  fill("marked", byId("post").value + "\n");
  byId("copy").disabled = true;
  clearTimeout(timer);
  timer = setTimeout(check, TYPING_PAUSE_MS);
}

async function check() {
  const own = ++edition;
  byId("copy").disabled = true;
  const text = byId("post").value;
  const answer = await api("POST", "check", { text });
  const canRedact = answer.status === "found";
  let sent = { text, answer, isRedacted: false };
  if (canRedact && byId("use-redacted").checked) {
    // The audience, and the decision recorded, are for what is really posted.
    const redacted = await api("POST", "redact", { text, severity: byId("redact-severity").value });
    sent = { text: redacted.text, answer: await api("POST", "check", redacted), isRedacted: true };
  }
  if (own !== edition) return;
  outgoing = sent;
  fill("marked", marked(text, answer.aspects), "\n");
  fill("findings", findingsList(text, answer));
  fill("recorded");
  byId("redact-options").hidden = !canRedact;
  byId("redacted").hidden = !sent.isRedacted;
  byId("redacted").textContent = sent.text;
  byId("copy").textContent = sent.isRedacted ? "Copy redacted post" : "Copy post";
  byId("copy").disabled = answer.reason === "empty";
  showAudience(sent.answer);
}

function showAudience(answer) {
  if (answer.reason === "empty") {
    ownChoices.clear();
    return fill("audience", element("p.quiet", "Write something to see who should not read it."));
  }
  if (!everyone(groups).length) return fill("audience", circlesAdvice(answer));
  // Letting someone in held for what the post revealed then. Keeping someone out still holds.
  const aspects = answer.status + answer.aspects.map((finding) => finding.name).sort();
  if (aspects !== aspectsShown) ownChoices.forEach((isIn, person) => isIn && ownChoices.delete(person));
  aspectsShown = aspects;

  const cleared = new Set(answer.cleared);
  chosen = new Set(everyone(groups).filter((person) => ownChoices.get(person) ?? cleared.has(person)));
  const onChange = (people) => people.forEach((person) => ownChoices.set(person, chosen.has(person)));
  const reasons = (people) => reasonsAgainst(people, answer.grounds);
  const advice = answer.status === "nothing_found" && !answer.grounds.length ? "No rule objects to anyone." : answer.advice;
  fill("audience", element("p.advice", advice), audiencePicker(groups, chosen, { reasons, onChange }));
}

function reasonsAgainst(people, grounds) {
  const members = new Set(people);
  return grounds.flatMap((ground) => {
    const affected = ground.people.filter((person) => members.has(person));
    if (!affected.length) return [];
    const few = affected.length <= 3 ? affected.join(", ") : counted(affected.length, "person", "people");
    const source = { guideline: "Survey: ", norm: "", not_checked: "" }[ground.basis];
    return [capitalised(source + inWords(ground.reason)) + (affected.length < members.size ? ` (${few})` : "")];
  });
}

function circlesAdvice(answer) {
  const circles = answer.circles.map(inWords).join(", ") || "nobody";
  return [
    answer.status !== "nothing_found" && element("p.advice", `Suggested for ${circles}.`),
    element("p.quiet", element("a", { href: "#people" }, "Import your contacts"), " to get advice about your own groups."),
  ];
}

async function copy() {
  const { text, answer } = outgoing;
  await navigator.clipboard.writeText(text);
  if (!everyone(groups).length || answer.status === "not_checked") return fill("recorded", "Copied.");
  const decision = recipients(everyone(groups), chosen);
  byId("copy").disabled = true;
  try {
    // A second click on the same post corrects it, and does not count as a second decision.
    const { entry, learning } = await (recorded?.text === text
      ? api("POST", "history/correct", { id: recorded.id, ...decision })
      : api("POST", "record", { text, ...decision }));
    recorded = { text, id: entry.id };
    fill("recorded", "Copied, and your choice recorded. ", element("button.link", { onclick: undo }, "Undo"));
    if (learning.added.length) announce(`New rule: ${learning.added.join(" ")}`);
  } finally {
    byId("copy").disabled = false;
  }
}

async function undo() {
  await api("DELETE", `history?${new URLSearchParams({ id: recorded.id })}`);
  recorded = null;
  fill("recorded", "No longer recorded.");
}

byId("post").oninput = edited;
byId("use-redacted").onchange = check;
byId("redact-severity").onchange = check;
byId("copy").onclick = copy;
