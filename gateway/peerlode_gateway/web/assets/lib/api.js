// The public API: requests, pages of lists, uploads, downloads, and the progress of jobs.

import { withQuery } from "./addresses.js";
import { dropKey, heldKey } from "./key.js";

const LARGEST_PAGE = 1000;
const RECONNECT_MS = 1000;

export class ApiError extends Error {
  constructor(status, detail, requestId) {
    super(detail);
    Object.assign(this, { status, requestId });
  }
}

const unreachable = () => new ApiError(0, "The server cannot be reached. Check your connection.");
const credentials = (key = heldKey()) => (key ? { Authorization: `Bearer ${key}` } : {});

function refusal(status, text, requestId) {
  try {
    return new ApiError(status, JSON.parse(text).detail, requestId);
  } catch {
    return new ApiError(status, `The server answered ${status}.`, requestId); // a proxy's own page
  }
}

async function send(path, { method = "GET", query, body, signal, key } = {}) {
  const isJson = body !== undefined && !(body instanceof FormData);
  const headers = { ...credentials(key), ...(isJson && { "Content-Type": "application/json" }) };
  const options = { method, headers, signal, body: isJson ? JSON.stringify(body) : body };
  const response = await fetch(withQuery(`/v1${path}`, query), options).catch((error) => {
    throw signal?.aborted ? error : unreachable();
  });
  if (response.ok) return response;
  if (response.status === 401 && !key && heldKey()) {
    dropKey();
    dispatchEvent(new Event("key-refused"));
  }
  throw refusal(response.status, await response.text(), response.headers.get("X-Request-ID"));
}

export const get = async (path, query, options) => (await send(path, { query, ...options })).json();

/** A question with a body. It changes nothing. */
export const ask = async (path, body, query) => (await send(path, { method: "POST", body, query })).json();

export async function change(path, body, method = "POST") {
  const answer = await (await send(path, { method, body })).json();
  dispatchEvent(new Event("changed"));
  return answer;
}

/** The first page's fields, with up to `most` items. */
export async function collect(path, most = Infinity, query = {}) {
  const first = await get(path, { ...query, limit: Math.min(most, LARGEST_PAGE) });
  while (first.next_cursor && first.items.length < most) {
    const page = await get(path, { ...query, limit: LARGEST_PAGE, cursor: first.next_cursor });
    first.items.push(...page.items);
    first.next_cursor = page.next_cursor;
  }
  return first;
}

/** Unlike fetch, XMLHttpRequest tells how much has been sent. */
export function upload(path, file, query, onProgress) {
  return new Promise((resolve, reject) => {
    const request = new XMLHttpRequest();
    request.open("POST", withQuery(`/v1${path}`, query));
    const headers = { ...credentials(), "Content-Type": "application/octet-stream" };
    for (const [name, value] of Object.entries(headers)) request.setRequestHeader(name, value);
    request.upload.onprogress = ({ loaded, total }) => onProgress(loaded / total);
    request.onerror = () =>
      reject(new ApiError(0, "It could not be sent. Check that it is a file, and your connection."));
    request.onload = () => {
      if (request.status >= 300) return reject(refusal(request.status, request.responseText));
      dispatchEvent(new Event("changed"));
      resolve(JSON.parse(request.responseText));
    };
    const hold = (event) => event.preventDefault(); // closing the tab would lose the file
    addEventListener("beforeunload", hold);
    request.onloadend = () => removeEventListener("beforeunload", hold);
    request.send(file);
  });
}

/** A plain link would not carry the key. */
export async function download(path, query) {
  const response = await send(path, { query });
  const name = response.headers.get("Content-Disposition")?.match(/filename="?([^";]+)/)?.[1] ?? "peerlode";
  const link = Object.assign(document.createElement("a"), { download: name });
  link.href = URL.createObjectURL(await response.blob());
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

export const isOpen = ({ job }) => job.state === "queued" || job.state === "running";

/** Follows a job's events, and gives its last state. EventSource would not carry the key. */
export async function watch(path, onState, signal) {
  for (;;) {
    for await (const { event, data } of events(await send(`${path}/events`, { signal }))) {
      if (event === "problem") throw new ApiError(data.status, data.detail);
      if (event === "end") return data;
      onState(data);
    }
    await new Promise((resolve) => setTimeout(resolve, RECONNECT_MS));
  }
}

async function* events(response) {
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  const next = () => reader.read().catch(() => ({ done: true })); // a broken stream is opened again
  for (let rest = "", part = await next(); !part.done; part = await next()) {
    const blocks = (rest + part.value).split(/\r?\n\r?\n/);
    rest = blocks.pop();
    for (const block of blocks) {
      const field = (name) => block.match(new RegExp(`(?:^|\\n)${name}: ?([^\\r\\n]*)`))?.[1];
      if (field("data")) yield { event: field("event"), data: JSON.parse(field("data")) };
    }
  }
}
