// The studio's page. Each module looks after its own part of it, by listening to the session.

import { get } from "./api.js";
import { session } from "./session.js";
import "./exporting.js";
import "./history.js";
import "./ideas.js";
import "./keys.js";
import "./messages.js";
import "./mixer.js";
import "./screen.js";

const FIRST_SCREEN = "new";

// The secret has become a cookie, and should not stay in the address for others to see.
const project = location.hash.slice(1) || (await get("state")).state.opening || FIRST_SCREEN;
history.replaceState(null, "", `/#${project}`);

function openNamed() {
  const name = location.hash.slice(1);
  session.open(name === FIRST_SCREEN ? "" : name);
}

addEventListener("hashchange", openNamed);
document.addEventListener("visibilitychange", () => session.watch());
openNamed();
