// Addresses of the API and of the page, with users' text kept inside its own part.

/** at`/people/${id}` */
export const at = (strings, ...values) => String.raw(strings, ...values.map(encodeURIComponent));

/** Empty values are left out, and an array repeats its name. */
export function withQuery(path, fields = {}) {
  const pairs = Object.entries(fields).flatMap(([name, values]) => [values].flat().map((value) => [name, value]));
  const query = new URLSearchParams(pairs.filter(([, value]) => value != null && value !== "")).toString();
  return query ? `${path}?${query}` : path;
}

export const searchAddress = (q, more) => withQuery("/search", { q, ...more });
