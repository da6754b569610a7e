import type { Diagnosis } from "@are-sim/agents";
import { messageOf } from "@are-sim/core";
import { querySearxng } from "./searxng.ts";

/** Runs one real search, since an instance can be up while JSON is off or its engines are blocked. */
export async function diagnoseWeb(searxngUrl: string): Promise<Diagnosis[]> {
  try {
    const { results, failedEngines } = await querySearxng(searxngUrl, "wikipedia");
    const where = `SearXNG at ${new URL(searxngUrl).origin}`;
    if (results.length === 0) {
      return [
        { level: "warn", text: `${where} found nothing for a common word. Enable an engine in its settings.yml.` },
      ];
    }
    const found: Diagnosis[] = [{ level: "ok", text: `Web search works, through ${where}` }];
    if (failedEngines.length > 0) found.push({ level: "warn", text: `Engines failed: ${failedEngines.join("; ")}` });
    return found;
  } catch (error) {
    return [{ level: "warn", text: `${messageOf(error)} The web tools need a running SearXNG at SEARXNG_URL.` }];
  }
}
