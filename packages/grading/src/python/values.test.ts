import { expect, test } from "vitest";
import { PythonFloat, pythonJson, roundLikePython } from "./values.ts";

test.each([
  [2 / 3, 0.67],
  [1 / 8, 0.12],
  [3 / 8, 0.38],
  [5 / 8, 0.62],
  [2.675, 2.67],
  [4, 4],
])("%d rounds to %d", (value, rounded) => {
  expect(roundLikePython(value)).toBe(rounded);
});

test("JSON has sorted keys at every depth, and floats keep their point", () => {
  const value = { b: [new PythonFloat(4), 4, { z: null, y: true }], a: "é😀", gone: undefined };
  expect(pythonJson(value, "compact")).toBe('{"a":"\\u00e9\\ud83d\\ude00","b":[4.0,4,{"y":true,"z":null}]}');
  expect(pythonJson(value, "spaced")).toBe('{"a": "é😀", "b": [4.0, 4, {"y": true, "z": null}]}');
});
