import Module from "node:module";

/** A project's tsconfig may turn on the old decorators, with which @tool cannot work. */
const TSX_OPTIONS = { tsconfig: false } as const;

/** Lets `import()` load a user's scenario. Hooks run in reverse order, so ours lie on both sides of tsx's. */
export async function installHooks(): Promise<void> {
  if (hasTsxInThisThread()) {
    const { registerHooks } = Module as unknown as { registerHooks(hooks: object): void };
    const [users, tsx, own] = await Promise.all([
      import("./user-module-hooks.ts"),
      import("tsx/esm/api"),
      import("./own-module-hooks.ts"),
    ]);
    registerHooks(users);
    tsx.register(TSX_OPTIONS);
    registerHooks(own);
  } else {
    // tsx's own `register` would load all of it in this thread too.
    process.setSourceMapsEnabled(true);
    Module.register("./user-module-hooks.js", import.meta.url);
    Module.register("tsx/esm", import.meta.url, { data: TSX_OPTIONS });
    Module.register("./own-module-hooks.js", import.meta.url);
  }
}

/** tsx needs the loader's thread, which is slow to start and deprecated from Node 26, on older Nodes and after a preload. */
function hasTsxInThisThread(): boolean {
  const [major = 0, minor = 0] = process.versions.node.split(".").map(Number);
  const isNewEnough = major >= 26 || (major === 24 && minor >= 12) || (major === 22 && minor >= 23);
  return isNewEnough && !/--import.*\.[cm]?ts/.test(`${process.env.NODE_OPTIONS} ${process.execArgv.join(" ")}`);
}
