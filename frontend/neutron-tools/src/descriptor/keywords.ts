// The keywords of draft-07 that constrain a value, by what each one holds.
import { format } from "@cfworker/json-schema";

import { between, isText, listOf, oneOf } from "../json/shape.ts";

const isNumber = (value: unknown): boolean => typeof value === "number";
const isCount = between(0, Infinity);
const isType = oneOf("null", "boolean", "integer", "number", "string", "array", "object");
export const isNameList = listOf(isText, 0, Infinity);

function alike<const Rule>(rule: Rule, ...keywords: string[]): [string, Rule][] {
  return keywords.map((keyword) => [keyword, rule]);
}

/** Keywords that hold data, each with the test of its form. */
export const DATA_KEYWORDS = new Map<string, (value: unknown) => boolean>([
  ["type", (value) => isType(value) || listOf(isType, 1, 7)(value)],
  ["const", () => true],
  ["enum", Array.isArray],
  ["required", isNameList],
  ["uniqueItems", oneOf(true, false)],
  ["multipleOf", (value) => typeof value === "number" && value > 0],
  ...alike(isNumber, "minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum"),
  ...alike(isCount, "minLength", "maxLength", "minItems", "maxItems"),
  ...alike(isCount, "minProperties", "maxProperties"),
]);

/** Keywords that hold schemas, and whether those apply to the same value or to a part of it. */
export const SCHEMA_KEYWORDS = new Map<
  string,
  { holds: "one" | "list" | "either" | "map"; sameValue?: true }
>([
  ...alike({ holds: "list", sameValue: true }, "allOf", "anyOf", "oneOf"),
  ...alike({ holds: "one", sameValue: true }, "not", "if", "then", "else"),
  ["dependencies", { holds: "map", sameValue: true }],
  ["items", { holds: "either" }],
  ...alike({ holds: "map" }, "properties", "patternProperties"),
  ...alike({ holds: "one" }, "contains", "propertyNames"),
  ...alike({ holds: "one" }, "additionalItems", "additionalProperties"),
]);

/** `url` is the validator's own addition to draft-07, and takes exponential time. */
export const isCheckedFormat = oneOf(...Object.keys(format).filter((name) => name !== "url"));
