import { availableParallelism } from "node:os";
import { fileURLToPath } from "node:url";
import { defineConfig } from "vitest/config";

const api = fileURLToPath(new URL("packages/api/src", import.meta.url));
const integration = "**/*.integration.test.ts";

export default defineConfig({
  resolve: {
    alias: [
      { find: /^are-sim$/, replacement: `${api}/index.ts` },
      { find: /^are-sim\/(\w+)$/, replacement: `${api}/$1.ts` },
    ],
  },
  test: {
    projects: [
      {
        extends: true,
        test: {
          name: "unit",
          exclude: ["**/node_modules/**", integration],
          testTimeout: 30_000,
          // One more than the cores, since the tests of commands often wait.
          maxWorkers: availableParallelism() + 1,
        },
      },
      {
        extends: true,
        test: {
          name: "integration",
          include: [integration],
          testTimeout: 180_000,
          hookTimeout: 600_000,
          sequence: { groupOrder: 1 },
        },
      },
    ],
  },
});
