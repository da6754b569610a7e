import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { type FileChange, urls } from "../../src/api.ts";
import { useData } from "../data/use-data.ts";
import { Diff } from "../parts/diff.tsx";
import { Await, Empty } from "../parts/states.tsx";
import { Some } from "../parts/text.tsx";
import type { Episode } from "./episode.ts";

const OPEN_FILES = 5;
const TONES = { added: "pass", modified: "running", deleted: "fail" };

function File({
  file: { path, change, before, after, note },
  startsOpen,
}: {
  file: FileChange;
  startsOpen: boolean;
}): VNode {
  const [isOpen, setIsOpen] = useState(startsOpen);
  return (
    <details class="file" open={isOpen} onToggle={(event) => setIsOpen(event.currentTarget.open)}>
      <summary>
        <span class={`tag ${TONES[change]}`}>{change}</span>
        <code>{path}</code>
      </summary>
      {isOpen && (note ? <p class="faint padded">{note}</p> : <Diff before={before} after={after} />)}
    </details>
  );
}

export function FilesTab({ episode: { at, summary, row } }: { episode: Episode }): VNode {
  const loaded = useData<FileChange[]>(urls.files(at), { revision: summary.status });
  return (
    <Await loaded={loaded}>
      {(files) =>
        files.length === 0 ? (
          <Empty title={row ? "No change to a file was recorded" : "Changed files are shown when the episode ends"} />
        ) : (
          <div class="stack">
            <Some of={files}>{(file, at) => <File key={file.path} file={file} startsOpen={at < OPEN_FILES} />}</Some>
          </div>
        )
      }
    </Await>
  );
}
