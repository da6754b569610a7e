import * as z from "zod";
import { listen } from "../../../../../test-support/listener.ts";

const Id = z.union([z.guid(), z.int().nonnegative()]);
const Sparse = z
  .strictObject({ indices: z.array(z.uint32()), values: z.array(z.number()) })
  .refine(({ indices, values }) => new Set(indices).size === indices.length && indices.length === values.length);
const Vector = z.union([Sparse, z.array(z.array(z.number()).min(1)).min(1)]);
const Create = z.strictObject({
  vectors: z.record(
    z.string(),
    z.strictObject({
      size: z.int().min(1),
      distance: z.literal("Cosine"),
      multivector_config: z.strictObject({ comparator: z.literal("max_sim") }),
      hnsw_config: z.strictObject({ m: z.int().min(0) }),
    }),
  ),
  sparse_vectors: z.record(z.string(), z.strictObject({ modifier: z.enum(["none", "idf"]).optional() })),
});
const Upsert = z.strictObject({ points: z.array(z.strictObject({ id: Id, vector: z.record(z.string(), Vector) })) });
const Scroll = z.object({ offset: Id.optional(), limit: z.int().min(1) });
const Nearest = z.strictObject({ query: Vector, using: z.string(), limit: z.int().min(1) });
const Fused = z.strictObject({
  prefetch: z.array(Nearest),
  query: z.strictObject({ fusion: z.literal("rrf") }),
  limit: z.int().min(1),
});

/** The calls that the notes index makes, with the shapes of Qdrant's OpenAPI document. */
export async function qdrantStandIn({ apiKey, prefix = "" } = {}) {
  const collections = new Map();
  const server = await listen(({ method, url, headers, body }, response) => {
    const fail = (code, error) => {
      response.statusCode = code;
      return { status: { error }, time: 0 };
    };
    const ok = (result) => ({ result, status: "ok", time: 0 });
    if (apiKey && headers["api-key"] !== apiKey) return fail(401, "wrong key");
    const [, name, rest] = url.pathname.match(`^${prefix}/collections/([^/]+)(.*)$`) ?? [];
    const route = `${method} ${rest}`.trim();
    const collection = collections.get(name);
    try {
      if (route === "GET /exists") return ok({ exists: Boolean(collection) });
      if (route === "PUT") {
        if (collection) return fail(409, "it exists");
        collections.set(name, { params: Create.parse(JSON.parse(body)), points: new Map() });
        return ok(true);
      }
      if (!collection) return fail(404, "no such collection");
      const result = serve(collection, route, body && JSON.parse(body));
      return result ? ok(result) : fail(404, "no such route");
    } catch (error) {
      return fail(400, error.message);
    }
  });
  return Object.assign(server, { collections });
}

function serve({ params, points }, route, body) {
  const completed = { operation_id: 0, status: "completed" };
  switch (route) {
    case "GET":
      return { status: "green", config: { params } };
    case "PUT /points":
      for (const { id, vector } of Upsert.parse(body).points) points.set(id, vector);
      return completed;
    case "POST /points/delete":
      for (const id of z.array(Id).parse(body.points)) points.delete(id);
      return completed;
    case "POST /points/scroll": {
      const { offset = "", limit } = Scroll.parse(body);
      const ids = [...points.keys()].sort().filter((id) => id >= offset);
      return { points: ids.slice(0, limit).map((id) => ({ id })), next_page_offset: ids[limit] ?? null };
    }
    case "POST /points/query":
      return {
        points: body.prefetch ? fuse(params, points, Fused.parse(body)) : nearest(params, points, Nearest.parse(body)),
      };
  }
}

function best(scores, limit) {
  return [...scores]
    .map(([id, score]) => ({ id, score, version: 0 }))
    .sort((a, b) => b.score - a.score)
    .slice(0, limit);
}

function fuse(params, points, { prefetch, limit }) {
  const scores = new Map();
  for (const ranking of prefetch) {
    for (const [rank, { id }] of nearest(params, points, ranking).entries())
      scores.set(id, (scores.get(id) ?? 0) + 1 / (2 + rank));
  }
  return best(scores, limit);
}

function nearest(params, points, { query, using, limit }) {
  if (Array.isArray(query)) {
    const cosine = (a, b) => {
      if (a.length !== params.vectors[using].size || b.length !== a.length) throw new Error("wrong dimension");
      return a.reduce((sum, value, at) => sum + value * b[at], 0) / Math.hypot(...a) / Math.hypot(...b);
    };
    const maxSim = (held) =>
      query.reduce((sum, asked) => sum + Math.max(...held.map((each) => cosine(asked, each))), 0);
    return best(
      [...points].map(([id, vector]) => [id, maxSim(vector[using])]),
      limit,
    );
  }
  const scores = new Map();
  query.indices.forEach((index, position) => {
    const holders = [...points].filter(([, vector]) => vector[using].indices.includes(index));
    const idf = Math.log(1 + (points.size - holders.length + 0.5) / (holders.length + 0.5));
    const weight = query.values[position] * (params.sparse_vectors[using].modifier === "idf" ? idf : 1);
    for (const [id, { [using]: held }] of holders) {
      scores.set(id, (scores.get(id) ?? 0) + weight * held.values[held.indices.indexOf(index)]);
    }
  });
  return best(scores, limit);
}
