import { Download } from "lucide-preact";
import type { VNode } from "preact";
import { type Artifact, urls } from "../../src/api.ts";
import { useData } from "../data/use-data.ts";
import { formatNumber } from "../format.ts";
import { Card } from "../parts/layout.tsx";
import { Markdown } from "../parts/markdown.tsx";
import { Await, Empty } from "../parts/states.tsx";
import { Value } from "../parts/value.tsx";
import { setQuery, useRoute } from "../route.ts";
import type { Episode } from "./episode.ts";

function save({ name, content, encoding }: Artifact): void {
  const bytes = encoding === "utf8" ? content : Uint8Array.from(atob(content), (letter) => letter.charCodeAt(0));
  // Under this type a browser saves it, and never shows it as a page.
  const href = URL.createObjectURL(new Blob([bytes], { type: "application/octet-stream" }));
  Object.assign(document.createElement("a"), { href, download: name }).click();
  URL.revokeObjectURL(href);
}

function Content({ artifact: { name, encoding, content } }: { artifact: Artifact }): VNode {
  if (encoding === "base64") return <Empty title="This file is not text" />;
  return name.endsWith(".md") ? <Markdown text={content} /> : <Value value={content} />;
}

export function ArtifactsTab({ episode: { at, inputs, row } }: { episode: Episode }): VNode {
  const names = Object.keys(row?.artifacts ?? {});
  const name = useRoute().query.get("name") ?? names.find((each) => each.endsWith(".md")) ?? (names[0] as string);
  const loaded = useData<Artifact>(urls.artifact(at, name), { inputs });
  return (
    <>
      <div class="toolbar">
        <select aria-label="Artifact" value={name} onChange={(event) => setQuery({ name: event.currentTarget.value })}>
          {names.map((each) => (
            <option key={each} value={each}>
              {each}
            </option>
          ))}
        </select>
        <button type="button" disabled={!loaded.data} onClick={() => loaded.data && save(loaded.data)}>
          <Download /> Save
        </button>
      </div>
      <Await loaded={loaded}>
        {(artifact) => (
          <Card title={artifact.name} note={`${formatNumber(artifact.bytes)} bytes`}>
            <Content artifact={artifact} />
          </Card>
        )}
      </Await>
    </>
  );
}
