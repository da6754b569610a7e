export { type Script, type ScriptedReply, scriptedModel } from "@are-sim/agents";
