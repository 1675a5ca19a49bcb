// Choosing who gets a post: a tick for each group, which opens to a tick for each person.

import { element } from "./dom.js";

export const everyone = (groups) => [...new Set(groups.flatMap((group) => group.people))];

export const groupName = (group) => group.name ?? "In no group";

/** The body of a request that records the choice. */
export const recipients = (people, chosen) => ({
  to: people.filter((person) => chosen.has(person)),
  hidden: people.filter((person) => !chosen.has(person)),
});

/**
 * `chosen` is a Set of people, which the ticks change in place.
 * `reasons(people)` gives the objections to show under a group, and `onChange(people)` is told whose tick changed.
 */
export function audiencePicker(groups, chosen, { reasons = () => [], onChange = () => {} } = {}) {
  const ticks = new Map();

  function tick(people, label) {
    const box = element("input", { type: "checkbox" });
    box.onchange = () => {
      people.forEach((person) => (box.checked ? chosen.add(person) : chosen.delete(person)));
      ticks.forEach(update); // Groups overlap, so one tick can change others.
      onChange(people);
    };
    ticks.set(box, people);
    update(people, box);
    return element("label", box, label);
  }

  function update(people, box) {
    const count = people.filter((person) => chosen.has(person)).length;
    box.checked = count === people.length;
    box.indeterminate = count > 0 && count < people.length;
    if (box.counter) box.counter.textContent = `${count} of ${people.length}`;
  }

  function row(group) {
    const whole = tick(group.people, element("strong", groupName(group)));
    const box = whole.firstChild;
    box.counter = element("summary", { title: `The people of ${groupName(group)}` });
    update(group.people, box);
    const members = element("details", box.counter);
    const listPeople = () => members.append(element("div.choices", group.people.map((person) => tick([person], person))));
    members.addEventListener("toggle", listPeople, { once: true });
    return element("li", whole, members, reasons(group.people).map((reason) => element("p.reason", reason)));
  }

  return element("ul.list.audience", groups.filter((group) => group.people.length).map(row));
}
