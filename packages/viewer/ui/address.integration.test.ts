import { expect, test } from "vitest";
import { browserPages, eventually, field, rowsOf, sharedRuns, textOf } from "./test-support/browser.ts";

const open = browserPages();
const shared = sharedRuns();

/** Does each act in one task of the page, so that no event or timer comes between them. */
async function inOneBreath(acts) {
  const page = await open(`${shared.url}#/run?run=cabs`);
  await field(page, "Search").waitFor();
  await page.evaluate((acts) => {
    // The page's timers fire when the acts say so.
    const timers = new Map();
    const { setTimeout: set, clearTimeout: clear } = window;
    window.setTimeout = (run, ms) => {
      const id = set(run, ms);
      timers.set(id, run);
      return id;
    };
    window.clearTimeout = (id) => timers.delete(id) && clear(id);
    const search = document.querySelector("input[type=search]");
    for (const [act, text] of acts) {
      if (act === "type") {
        search.value = text;
        search.dispatchEvent(new Event("input", { bubbles: true }));
      }
      if (act === "click") document.querySelector(".trail a").click();
      if (act === "enter") {
        const enter = new KeyboardEvent("keydown", { key: "Enter", bubbles: true });
        document.querySelector("[role=grid]").dispatchEvent(enter);
      }
      for (const [id, run] of act === "timers" ? [...timers] : []) {
        window.clearTimeout(id);
        run();
      }
    }
    Object.assign(window, { setTimeout: set, clearTimeout: clear });
  }, acts);
  return page;
}

const typing = [
  ["type", "c"],
  ["type", "ca"],
];

test.each([
  ["a late write of the address", [...typing, ["click"], ["timers"]]],
  ["a filter that changes meanwhile", [["click"], ["type", "c"], ["timers"]]],
])("a link is not undone by %s", async (_, acts) => {
  const page = await inOneBreath(acts);
  await eventually(() => rowsOf(page, "Runs").count()).toBe(5);
  expect(new URL(page.url()).hash).toBe("#/");
});

test.each([
  ["click", "Runs"],
  ["enter", "Verdict"],
])("Back returns to all that was typed just before a %s", async (act, label) => {
  const page = await inOneBreath([...typing, [act]]);
  await field(page, label).first().waitFor();
  await page.goBack();
  await textOf(page.getByRole("heading", { level: 1 })).toContain("cabs");
  expect(await field(page, "Search").inputValue()).toBe("ca");
});
