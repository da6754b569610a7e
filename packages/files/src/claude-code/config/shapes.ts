import { isMapping } from "../yaml-fields.ts";
import type { KeyPath } from "./problem.ts";

/** A value of the wrong kind, and what it should be. */
export interface Misfit {
  at: KeyPath;
  wanted: string;
  isAbsent: boolean;
}

/** Lists where a value departs from a shape. These stand in for zod, which takes as long to load as an audit to run. */
export type Shape = (value: unknown, at: KeyPath) => Misfit[];

export function shape(wanted: string, fits: (value: unknown) => boolean): Shape {
  return (value, at) => (fits(value) ? [] : [{ at, wanted, isAbsent: value === undefined }]);
}

export const TEXT: Shape = shape("text", (value) => typeof value === "string");
export const SWITCH: Shape = shape("true or false, without quotes", (value) => typeof value === "boolean");
export const NUMBER: Shape = shape("a number, without quotes", (value) => typeof value === "number");
export const COUNT: Shape = shape(
  "a whole number above 0, without quotes",
  (value) => Number.isInteger(value) && Number(value) > 0,
);
export const LIST: Shape = shape("a list", Array.isArray);
export const OBJECT: Shape = shape("an object", isMapping);
export const TEXTS: Shape = (value, at) =>
  Array.isArray(value) ? value.flatMap((item, index) => TEXT(item, [...at, index])) : LIST(value, at);

export function oneOf(...choices: string[]): Shape {
  const wanted = choices.length > 1 ? `one of ${choices.join(", ")}` : `"${choices[0]}"`;
  return shape(wanted, (value) => choices.includes(value as string));
}

/** An object that may have other keys too. */
export function objectOf(optional: Record<string, Shape>, required: Record<string, Shape> = {}): Shape {
  const shapes = Object.entries({ ...required, ...optional });
  return (value, at) =>
    isMapping(value)
      ? shapes.flatMap(([key, check]) =>
          value[key] !== undefined || key in required ? check(value[key], [...at, key]) : [],
        )
      : OBJECT(value, at);
}

export function recordOf(check: Shape): Shape {
  return (value, at) =>
    isMapping(value) ? Object.entries(value).flatMap(([key, item]) => check(item, [...at, key])) : OBJECT(value, at);
}

/** Gives one shape to keys that are parted by white space. */
export function each(keys: string, check: Shape): Record<string, Shape> {
  return Object.fromEntries(keys.split(/\s+/).map((key) => [key, check]));
}
