/** The user's module that a command is importing, if any. One that starts a run as it loads would spend unasked. */
export const loading: { file?: string } = {};
