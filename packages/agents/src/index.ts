export { type ClaudeCodeOptions, claudeCodeAgent } from "./claude-code/index.ts";
export type { Billing } from "./claude-code/installation.ts";
export { createSubject, MODEL_LOOPS, type Subject, type SubjectSpec } from "./create-subject.ts";
export { defaultAgent, reactAgent } from "./default-agent/default-agent.ts";
export type { Env } from "./env.ts";
export { McpApp, type McpAppOptions } from "./mcp/mcp-app.ts";
export { createModel, type ModelOptions } from "./models/create-model.ts";
export { type Script, type ScriptedReply, scriptedModel } from "./models/scripted-model.ts";
export { replayMoves, withMovesRecorded } from "./moves.ts";
