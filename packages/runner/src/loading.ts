export const loading: {
  /** The user's module that a command is importing, if any. One that starts a run as it loads would spend unasked. */
  file?: string;
  /** The configs and agents' files that were imported. A function in a config comes from one of them. */
  agentFiles: Set<string>;
} = { agentFiles: new Set() };
