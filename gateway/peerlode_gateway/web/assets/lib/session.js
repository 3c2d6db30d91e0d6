// Who the caller is, and what they may do. The server decides; the page only hides what would be refused.

import { get } from "./api.js";
import { dropKey, holdKey } from "./key.js";

let me = null;

export async function loadSession() {
  // A key that is refused has been dropped by the time of the second question.
  me ??= await get("/me").catch((error) => (error.status === 401 ? get("/me") : Promise.reject(error)));
}

export const caller = () => ({
  name: me?.name,
  isSignedIn: me?.kind === "key" || me?.kind === "oidc",
  isAnonymous: me?.kind === "anonymous",
});

/** Any of the API's scopes, or "review": calls for reviewers are jobs, which need an owner. */
export const can = (scope) =>
  scope === "review" ? can("read") && !caller().isAnonymous : Boolean(me?.scopes.includes(scope));

export async function signIn(key, isLasting) {
  me = await get("/me", {}, { key });
  holdKey(key, isLasting);
  dispatchEvent(new Event("changed"));
}

/** Loads the document again, so that nothing of the caller's stays in memory. */
export function signOut() {
  dropKey();
  location.assign("/");
}

addEventListener("key-refused", () => {
  if (me) location.reload();
});
