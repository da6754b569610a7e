export * from "@are-sim/apps";
