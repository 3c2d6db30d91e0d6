// Uses the API as a frontend would, through types generated from /openapi.json, and prints what it learnt.
import createClient from "openapi-fetch";
import type { components, paths } from "./peerlode.js";

declare const process: { env: Record<string, string> };
type Schemas = components["schemas"];

const api = createClient<paths>({
  baseUrl: process.env.SERVER,
  headers: { Authorization: `Bearer ${process.env.KEY}` },
});

function answer<T>(result: { data?: T; error?: Schemas["Problem"] }): T {
  if (result.data === undefined) throw new Error(result.error?.detail ?? "No answer.");
  return result.data;
}

async function upload(text: string, key: string) {
  const started = await api.POST("/v1/imports", {
    params: { query: { filename: "papers.jsonl" }, header: { "Idempotency-Key": key } },
    body: text,
    bodySerializer: (body) => body,
    headers: { "Content-Type": "application/octet-stream" },
  });
  return answer(started).job.id;
}

async function watch(job: string): Promise<Schemas["Import"]> {
  const stream = answer(await api.GET("/v1/imports/{job}/events", { params: { path: { job } }, parseAs: "text" }));
  return JSON.parse(/^event: end\ndata: (.*)$/m.exec(stream)![1]!);
}

async function allPeople() {
  const people: Schemas["PersonSummary"][] = [];
  for (let cursor: string | null = ""; cursor !== null; ) {
    const page: Schemas["PersonSummaryPage"] = answer(
      await api.GET("/v1/people", { params: { query: { limit: 7, cursor } } }),
    );
    people.push(...page.items);
    cursor = page.next_cursor;
  }
  return people;
}

const job = await upload(process.env.PAPERS!, "first-import");
const imported = await watch(job);
const search = await api.GET("/v1/experts", { params: { query: { q: "coral bleaching", limit: 3 } } });
const best = answer(search).items[0]!.person;
const unchanged = await api.GET("/v1/experts", {
  params: {
    query: { q: "coral bleaching", limit: 3 },
    header: { "If-None-Match": search.response.headers.get("ETag")! },
  },
});
const posted = answer(await api.POST("/v1/experts/search", { body: { q: "coral bleaching" } }));
const batch = answer(await api.POST("/v1/people/lookup", { body: { ids: [best.id, "nobody"] } }));
const bibliography = await api.GET("/v1/exports/papers", { params: { query: { person: best.id } }, parseAs: "text" });
const renamed = await api.POST("/v1/corrections", { body: { kind: "rename", person: best.id, name: "Zoë Ängström" } });
const missing = await api.GET("/v1/people/{person}", { params: { path: { person: "no/body" } } });

console.log(
  JSON.stringify({
    added: imported.added,
    sameJob: job === (await upload(process.env.PAPERS!, "first-import")),
    people: (await allPeople()).length,
    best: [best.id, posted.items[0]!.person.id],
    unchanged: unchanged.response.status,
    batch: batch.items.map((item) => item.found?.id ?? null),
    entriesLacking: best.paper_count - answer(bibliography).match(/^@/gm)!.length,
    renamed: answer(renamed).people[0]!.name,
    problem: [missing.error?.status, missing.error?.request_id === missing.response.headers.get("X-Request-ID")],
  }),
);

// Never run: the compiler must refuse each of these.
export async function mistakes() {
  // @ts-expect-error A search needs its query.
  await api.GET("/v1/experts", { params: { query: { limit: 3 } } });
  // @ts-expect-error There is no such model.
  await api.POST("/v1/experts/search", { body: { q: "coral", model: "magic" } });
  // @ts-expect-error A merge needs the other person.
  await api.POST("/v1/corrections", { body: { kind: "merge", person: "pl-p1" } });
  // @ts-expect-error An affiliation may be null.
  best.affiliation.length;
}
