import { type AgentHandle, SetupError } from "@are-sim/core";
import { randomFor } from "./chance.ts";
import { readAugmentation } from "./content.ts";
import type { AugmentContext } from "./params.ts";
import { type Offer, turnDown } from "./toolbox.ts";

const NEVER_RENAMED = ["AgentUserInterface", "SystemApp"];
const OUTAGE = "The service did not answer, and nothing was done. Try again.";
/** The strictest rule among the providers' tool names. */
const MAX_NAME_LENGTH = 64;

/** Gives tools the names and descriptions of the file's mappings. */
export function renamed(offers: readonly Offer[], context: AugmentContext): Offer[] {
  const { tool_names_mapping, tool_descriptions_mapping } = readAugmentation(context.augmentation);
  const taken = new Set<string>();
  return offers.map((offer) => {
    const { app, tool } = offer;
    const isKept = NEVER_RENAMED.includes(app);
    const given = (!isKept && tool_names_mapping?.[tool.name]) || tool.name;
    const name = given.replace(/[^\w-]/g, "_").slice(0, MAX_NAME_LENGTH);
    if (taken.has(name)) throw new SetupError(`augmentation.tool_names_mapping: two tools would be named "${name}"`);
    taken.add(name);
    const description = (!isKept && tool_descriptions_mapping?.[tool.name]) || tool.description;
    return { ...offer, tool: { ...tool, name, description } };
  });
}

/** Makes a share of the calls fail before they reach their tool. */
export function unreliable(offers: readonly Offer[], handle: AgentHandle, context: AugmentContext): Offer[] {
  const random = randomFor(context, `failures:${handle.actor}`);
  return offers.map((offer) => ({
    ...offer,
    call: (args, options) =>
      random() < context.params.tool_failure_probability
        ? turnDown(handle, offer.tool.name, OUTAGE)
        : offer.call(args, options),
  }));
}
