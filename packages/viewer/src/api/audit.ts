/** `null` where there is nothing to say: no model ran, or the report does not name the manifest. */
type Stated = "right" | "wrong" | "not checked" | null;

export interface AuditView {
  manifests: {
    path: string;
    name: string | null;
    scope: string;
    model: string | null;
    loads: boolean;
    /** As declared. */
    tools: string[] | null;
    effectiveTools: { all: false; only: string[] } | { all: true; except: string[] } | null;
    named: boolean;
    /** The report names it only in passing. */
    lacksEntry: boolean;
    /** `null` if the run did not record it. */
    read: boolean | null;
    statedTools: Stated;
    statedModel: Stated;
    wrongClaims: { about: string; stated: string; actual: string }[];
  }[];
  /** Worst first. */
  findings: AuditFinding[];
  /** The columns of the grant matrix: each tool that a manifest names, the most granted first. */
  tools: string[];
  /** Pairs of paths. */
  overlaps: { a: string; b: string; message: string }[];
  documents: string[];
  metrics: Record<string, number>;
}

export interface AuditFinding {
  path: string;
  rule: string;
  severity: "high" | "medium" | "low";
  line: number;
  message: string;
  fix: string;
  subject?: string;
  dismissed?: true;
  /** Whether the report makes it too. Absent if no model ran. */
  caught?: boolean;
}
