// Makes corrections, and offers to take each back.

import { at } from "../lib/addresses.js";
import { change, get } from "../lib/api.js";
import { toast } from "./actions.js";

const PAUSE_MS = 200;
const MOST_PAUSES = 15;

/** Search and topics follow a correction within seconds, unless an import is ahead of it. */
async function caughtUp() {
  for (let pauses = 0; pauses < MOST_PAUSES && (await get("/status")).backlog.length; pauses++) {
    await new Promise((resolve) => setTimeout(resolve, PAUSE_MS));
  }
}

export async function undo(correction, redraw) {
  const undone = await change(at`/corrections/${correction.id}/undo`);
  await caughtUp();
  await redraw(undone);
  toast("Undone.");
}

/** `redraw` is called after the correction, and `redrawUndone` after its undoing. */
export async function correct(fields, message, redraw, redrawUndone = redraw) {
  const made = await change("/corrections", fields);
  await caughtUp();
  await redraw(made);
  toast(message, { undo: fields.kind !== "erase" && (() => undo(made.correction, redrawUndone)) });
}
