const PLAIN = /^[-+]?(\d+(\.\d*)?|\.\d+)(e[-+]?\d+)?$/i;
const GROUPED = /^([-+]?[1-9]\d{0,2}([,. '’\u00a0\u202f])\d{3}(?:\2\d{3})*)(?:(?!\2)[.,](\d+))?$/;
/** Its mark could set off either the thousands or the decimals. */
const TWO_WAYS = /^[-+]?[1-9]\d{0,2}([.,])\d{3}$/;

/** The mark in a number such as 1,5 or 0.125, which can only set off decimals. */
export function decimalMarkIn(cell: string): string | undefined {
  return TWO_WAYS.test(cell) ? undefined : /^-?\d+([.,])\d+$/.exec(cell)?.[1];
}

/** The number in a cell, as any country's spreadsheet shows it, or `undefined`. It throws if there could be two. */
export function numberIn(cell: string, hasDecimalCommas: boolean): number | undefined {
  const text = cell.replace(/^−/, "-");
  const mark = TWO_WAYS.exec(text)?.[1];
  const decimalMark = hasDecimalCommas ? "," : ".";
  if (mark && mark !== decimalMark)
    throw new Error(`is ambiguous; write ${text.replace(mark, "")} or ${text.replace(mark, decimalMark)}`);

  const [, whole, , decimals = "0"] = (mark ? null : GROUPED.exec(text)) ?? [];
  const plain = whole ? `${whole.replace(/[^-\d]/g, "")}.${decimals}` : text.replace(",", ".");
  const number = PLAIN.test(plain) ? Number(plain) : Number.NaN;
  if (!Number.isFinite(number)) return undefined;
  if (Math.abs(number) > Number.MAX_SAFE_INTEGER && !/e/i.test(plain))
    throw new Error("has more digits than a number can keep; make the parameter a string");
  return number;
}
