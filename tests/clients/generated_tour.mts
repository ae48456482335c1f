// Uploads a layout with its bin list, and plans a tour. generated_test.py makes signpost.d.ts from
// the server's OpenAPI document, and compiles this against it.
import createClient from "openapi-fetch";
import type { paths } from "./signpost.js";

export async function planTour(
  baseUrl: string, token: string, files: Record<string, string>, bins: string[],
) {
  const client = createClient<paths>({ baseUrl, headers: { Authorization: `Bearer ${token}` } });

  const upload = await client.POST("/maps/{name}", {
    params: { path: { name: "hall" }, query: { column: ["bin=Platz"] } },
    body: { files: Object.keys(files) },
    // This generator leaves the encoding of forms to its caller.
    bodySerializer() {
      const form = new FormData();
      for (const [name, text] of Object.entries(files)) form.append("files", new Blob([text]), name);
      return form;
    },
  });
  if (upload.error) throw new Error(upload.error.message);

  const tour = await client.POST("/signpost.v1.PathService/PlanTour", {
    body: {
      map: "hall",
      minRevision: upload.data.revision,
      start: { name: bins[0] },
      stops: bins.slice(1).map((name) => ({ place: { name } })),
      roundTrip: true,
      timeLimit: "10s",
    },
  });
  if (tour.error) throw new Error(`${tour.error.code}: ${tour.error.message}`);
  const answer: { outcome: string; cost: number; order: number[] } = tour.data;
  return answer;
}
