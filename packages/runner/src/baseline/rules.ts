export interface GateRules {
  /** A fall of the judge's mean, or of a pass rate, by this much is suspect. */
  meanDrop: number;
  passRateDrop: number;
  /** The most further samples that a suspect case gets. With 0, to be suspect is to have regressed. */
  confirm: number;
}

export const GATE_DEFAULTS = { meanDrop: 0.75, passRateDrop: 0.34, minPassRate: 0.67, confirm: 60 };
