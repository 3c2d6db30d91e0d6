// Numbers, dates and words as the page prints them.

export const number = (value) => value.toLocaleString("en");

export const count = (value, one, many = `${one}s`) => `${number(value)} ${value === 1 ? one : many}`;

export function percent(share) {
  if (share > 0 && share < 0.001) return "<0.1%";
  return share.toLocaleString("en", { style: "percent", maximumFractionDigits: share < 0.1 ? 1 : 0 });
}

export const moment = (time) => new Date(time).toLocaleString("en-GB", { dateStyle: "medium", timeStyle: "short" });

export const capital = (text) => text.charAt(0).toUpperCase() + text.slice(1);

export const shortened = (text, most) => ([...text].length > most ? `${[...text].slice(0, most - 1).join("")}…` : text);

/** For comparing what is typed with what is listed. */
export const folded = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();

export function initials(name) {
  const letters = name.match(/(?<=^|\s)\p{L}/gu) ?? ["?"];
  return (letters[0] + (letters.length > 1 ? letters.at(-1) : "")).toUpperCase();
}
