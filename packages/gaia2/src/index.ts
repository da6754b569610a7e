export * from "./augment/index.ts";
export * from "./benchmark/index.ts";
export * from "./file/index.ts";
