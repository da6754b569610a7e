import { listTools, SandboxLocalFileSystem } from "are-sim";

type Tools = ReturnType<SandboxLocalFileSystem[typeof listTools]>;

/** `open` reads too, and a long report may be drafted in a file, from which it can be recovered. */
const WRITERS_KEPT = ["open", "write_file"];

/** The sandbox without the tools that move, remove or make folders, for which an audit has no use. */
export class AuditorsFiles extends SandboxLocalFileSystem {
  constructor() {
    super("SandboxLocalFileSystem");
  }

  [listTools](): Tools {
    return super[listTools]().filter(({ name, operation }) => operation === "read" || WRITERS_KEPT.includes(name));
  }
}
