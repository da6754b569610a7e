import { expect, test } from "vitest";
import { fromDifference } from "./preview.ts";

test("a preview starts at the argument that differs, and a short one stays whole", () => {
  const ride = (service) => JSON.stringify({ from: "Home", to: "Quay Theatre", service, seats: 2 });
  expect(fromDifference(ride("Van"), ride("Default"))).toBe('…"service":"Van","seats":2}');
  expect(fromDifference(`${"🙂".repeat(40)}😀`, `${"🙂".repeat(40)}😁`)).toBe(`…${"🙂".repeat(24)}😀`);
  expect(fromDifference("Yes.", "No.")).toBe("Yes.");
});
