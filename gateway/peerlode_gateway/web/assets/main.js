// The frame around every page: its addresses, its menu, and who is signed in.

import { button, fill, h } from "./lib/dom.js";
import { refresh, start } from "./lib/router.js";
import { can, caller, loadSession, signOut } from "./lib/session.js";
import { empty, failure } from "./parts/states.js";

// An address, its module in pages/, and the scope that it needs.
const PAGES = [
  [/^\/$/, "home", "read"],
  [/^\/search$/, "search", "read"],
  [/^\/people\/(.+)$/, "person", "read"],
  [/^\/papers\/(.+)$/, "paper", "read"],
  [/^\/topics$/, "topics", "read"],
  [/^\/topics\/(\d+)$/, "topic", "read"],
  [/^\/venues$/, "venues", "read"],
  [/^\/venues\/(.+)$/, "venue", "read"],
  [/^\/connections$/, "connections", "read"],
  [/^\/reviewers$/, "reviewers", "review"],
  [/^\/reviewers\/assign$/, "assign", "review"],
  [/^\/queue$/, "doubts", "write"],
  [/^\/queue\/homepages$/, "homepages", "write"],
  [/^\/queue\/history$/, "history", "write"],
  [/^\/import$/, "imports", "write"],
  [/^\/sign-in$/, "sign-in"],
];
const SECTIONS = [
  ["Search", "/", /^\/($|search|people|papers)/],
  ["Topics", "/topics"],
  ["Venues", "/venues"],
  ["Connections", "/connections"],
  ["Reviewers", "/reviewers"],
  ["Queue", "/queue"],
  ["Import", "/import"],
];

const menu = document.getElementById("menu");
const pageAt = (path) => PAGES.find(([pattern]) => pattern.test(path)) ?? [];
const alone = (content) => ({ content: h("div.wrap.page", content) });

async function render(url, signal) {
  const path = url.pathname.replace(/(.)\/$/, "$1");
  let [pattern, name, scope] = pageAt(path);
  try {
    await loadSession();
    if (!pattern) {
      return alone(empty("There is no such page", "Check the address.", h("a.button", { href: "/" }, "Search")));
    }
    if (scope && !can(scope)) {
      if (!caller().isAnonymous) return alone(empty("Your key does not open this page", "Ask whoever runs this site."));
      name = "sign-in";
    }
    const page = await import(`./pages/${name}.js`);
    signal.throwIfAborted();
    const id = decodeURIComponent(path.match(pattern)[1] ?? "");
    return { content: await page.default({ id, query: url.searchParams, signal }), isLive: page.isLive };
  } catch (error) {
    return { ...alone(failure(error, refresh)), isLive: true };
  }
}

function drawFrame({ pathname }) {
  const links = SECTIONS.filter(([, href]) => can(pageAt(href)[2])).map(([name, href, within]) => {
    const isHere = within ? within.test(pathname) : pathname.startsWith(href);
    return h("a", { href, "aria-current": isHere && "page" }, name);
  });
  fill(document.getElementById("sections"), links);
  menu.setAttribute("aria-expanded", "false");
  menu.hidden = !links.length;
  const { isSignedIn, isAnonymous, name } = caller();
  fill(
    document.getElementById("account"),
    isSignedIn && [h("span", name), button("Sign out", signOut, "small")],
    isAnonymous && can("read") && h("a", { href: "/sign-in" }, "Sign in"),
  );
}

start(document.getElementById("main"), render, drawFrame);
menu.addEventListener("click", () =>
  menu.setAttribute("aria-expanded", menu.getAttribute("aria-expanded") === "false"),
);
// A file that misses its target would replace the page.
for (const type of ["dragover", "drop"]) {
  addEventListener(type, (event) => event.dataTransfer?.types.includes("Files") && event.preventDefault());
}
