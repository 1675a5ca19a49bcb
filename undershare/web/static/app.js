// Switching between the three views.

import { api } from "./api.js";
import { showApply } from "./apply.js";
import { announce, byId } from "./dom.js";
import { showPeople } from "./people.js";
import { showWrite } from "./write.js";

const VIEWS = { write: showWrite, people: showPeople, apply: showApply };

async function show() {
  const wanted = location.hash.slice(1);
  const current = Object.hasOwn(VIEWS, wanted) ? wanted : "write";
  for (const name of Object.keys(VIEWS)) {
    byId(`${name}-view`).hidden = name !== current;
    document.querySelector(`nav [href="#${name}"]`).ariaCurrent = name === current ? "page" : null;
  }
  await VIEWS[current](await api("GET", "about"));
}

addEventListener("hashchange", show);
addEventListener("unhandledrejection", (event) => {
  event.preventDefault();
  announce(event.reason.message, "error");
});
show();
