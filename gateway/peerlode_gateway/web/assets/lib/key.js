// The key or token that this browser holds: for the tab, or for the device if its owner asked.

const NAME = "peerlode.key";

export const heldKey = () => sessionStorage.getItem(NAME) ?? localStorage.getItem(NAME);

export function holdKey(key, isLasting) {
  dropKey();
  (isLasting ? localStorage : sessionStorage).setItem(NAME, key);
}

/** What the tab remembers of the caller's jobs goes too. */
export function dropKey() {
  sessionStorage.clear();
  localStorage.removeItem(NAME);
}
