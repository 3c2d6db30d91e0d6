// Signing in with a key or a token. It also stands in for any page that needs one.

import { ApiError } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { go, refresh, setTitle } from "../lib/router.js";
import { caller, signIn } from "../lib/session.js";
import { checkbox, field, form } from "../parts/forms.js";
import { page } from "../parts/frames.js";
import { empty } from "../parts/states.js";

export const isLive = true;

async function submit(data) {
  const key = data
    .get("key")
    .trim()
    .replace(/^bearer\s+/i, "");
  if (!/^[!-~]+$/.test(key)) throw new ApiError(400, "A key has no spaces or accents. Copy it again.");
  await signIn(key, data.has("lasting"));
  await (location.pathname === "/sign-in" ? go("/", { replace: true }) : refresh());
}

export default function signInPage() {
  setTitle("Sign in");
  if (!caller().isAnonymous) return page(empty("You need not sign in", null, h("a.button", { href: "/" }, "Search")));
  const input = h("input", {
    type: "password",
    name: "key",
    required: true,
    autofocus: true,
    autocomplete: "current-password",
  });
  const hint = ["Whoever runs this site can make you one with ", h("code", "peerlode keys create"), "."];
  return page(
    h(
      "div.panel.narrow",
      h("h1", "Sign in"),
      form(
        { label: "Sign in", submit },
        field("Key or token", input, hint),
        checkbox("Stay signed in on this device", { name: "lasting" }),
      ),
    ),
  );
}
