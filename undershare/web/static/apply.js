// The Apply view: choose benefits, answer only what is still needed, and download the form.

import { api } from "./api.js";
import { byId, capitalised, element, fill, inWords } from "./dom.js";

let labels = null;
let replies = []; // In the order asked: {question, value}, with null for a declined one.
let form = null;
let edition = 0; // Counts the changes, so that a slow answer never replaces a newer one.

const wanted = () => Array.from(byId("labels").querySelectorAll(":checked"), (box) => box.value);
const answersOf = (given) => Object.fromEntries(given.map(({ question, value }) => [question.name, value]));

export async function showApply(about) {
  byId("no-rules").hidden = about.has_rules;
  byId("application").hidden = !about.has_rules;
  if (!about.has_rules || labels) return;
  labels = await api("GET", "forms/labels");
  const tick = (label) => element("label", element("input", { type: "checkbox", value: label }), inWords(label));
  fill("labels", labels.map(tick));
  await update(replies);
}

/** Show the state after these replies. If the service refuses one, nothing changes. */
async function update(given, { focus = false } = {}) {
  const own = ++edition;
  const [answers, claim] = [answersOf(given), wanted()];
  const declined = given.filter((reply) => reply.value === null).map((reply) => reply.question.name);
  byId("download").disabled = true;
  const step = claim.length ? await api("POST", "forms/decide", { answers, claim, declined }) : null;
  const minimised = step?.won.length ? await api("POST", "forms/minimize", { answers, claim, ranges: true }) : null;
  if (own !== edition) return;
  [replies, form] = [given, minimised];
  fill("asking", asking(step));
  fill("form", step ? [standing(step), disclosure()] : element("p.quiet", "Nothing is sent."));
  byId("download").disabled = !form || Boolean(step.next?.required && !step.open.length);
  if (focus) (byId("asking").querySelector("form :is(input, select, button)") ?? byId("download")).focus();
}

function asking(step) {
  if (!step) return element("p.quiet", "Choose what you want to claim first.");
  const onclick = () => update(replies.slice(0, -1), { focus: true });
  const back = replies.length > 0 && element("button.link", { type: "button", onclick }, "Back");
  if (!step.next) return [element("p.sentence", "Nothing more is needed."), back];

  const question = step.next;
  const reply = (value) => update([...replies, { question, value }], { focus: true });
  const button = (label, value) => element("button", { type: "button", onclick: () => reply(value) }, label);
  const text = capitalised(question.is_list ? `${question.text} (how many?)` : question.text);
  const input = question.kind === "yes/no" ? null : inputFor(question);
  const onsubmit = (event) => {
    event.preventDefault();
    return reply(input.value);
  };
  return element(
    "form",
    { onsubmit },
    input ? element("label.stack.sentence", text, input) : element("p.sentence", `${text}?`),
    question.takes_other && element("datalist", { id: "known-values" }, question.values.map((value) => element("option", { value }))),
    element(
      "div.row",
      input ? element("button.primary", "Next") : [button("Yes", "yes"), button("No", "no")],
      button("I’d rather not say", null),
      back,
    ),
  );
}

function inputFor(question) {
  const common = { required: true, autocomplete: "off", spellcheck: false };
  if (question.kind === "text" && !question.takes_other) {
    const options = ["", ...question.values].map((value) => element("option", { value }, inWords(value)));
    return element("select", common, options);
  }
  if (question.kind === "text") return element("input", { ...common, list: "known-values" });
  const limits = { min: question.low ?? "", max: question.high ?? "", step: question.whole ? 1 : "any" };
  return element("input", { ...common, type: question.kind, ...limits });
}

function standing(step) {
  const line = (kind, heading) =>
    step[kind].length > 0 && element("p", element(`strong.${kind}`, `${heading}: `), step[kind].map(inWords).join(", "));
  return [line("won", "Won"), line("open", "Still open"), line("lost", "Not won")];
}

function disclosure() {
  const answered = replies.filter((reply) => reply.value !== null);
  const names = new Map(replies.map(({ question }) => [question.name, question.text]));
  const sent = form?.sent_in_words ?? {};
  // Of a field that is sent as a range, the exact value stays.
  const kept = answered
    .filter(({ question }) => !(question.name in sent) || form.coarsened.includes(question.name))
    .map(({ question, value }) => [question.name, value]);
  const cell = ([name, value]) => element("li", `${names.get(name) ?? inWords(name)}: `, element("strong", value));
  const column = (id, heading, cells) =>
    element("div", element("h3", heading), element("ul.list", { id }, cells.length ? cells.map(cell) : element("li.quiet", "nothing")));
  const inferences = form?.inferences ?? [];
  return [
    element("div.disclosure", column("sent", "Will be sent", Object.entries(sent)), column("kept", "Stays with you", kept)),
    inferences.length > 0 &&
      element(
        "details",
        element("summary.quiet", "What they could deduce from the blanks"),
        element("ul.list", inferences.map((inference) => element("li", inference))),
      ),
  ];
}

byId("labels").onchange = () => update(replies);
byId("start-again").onclick = () => update([], { focus: true });
byId("download").onclick = () => {
  const href = URL.createObjectURL(new Blob([form.csv], { type: "text/csv" }));
  element("a", { href, download: "form.csv" }).click();
  URL.revokeObjectURL(href);
};
