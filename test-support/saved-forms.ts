import fc from "fast-check";

const wide = (text) => Buffer.from(`\ufeff${text}`, "utf16le");
const crlf = (text) => text.replaceAll("\n", "\r\n");

/** The ways in which editors and shells save one text. */
export const SAVED_FORMS = {
  bom: (text) => Buffer.from(`\ufeff${text}`),
  crlf: (text) => Buffer.from(crlf(text)),
  "utf-16le": (text) => wide(crlf(text)),
  "utf-16be": (text) => wide(text).swap16(),
};

export const anySavedForm = fc.constantFrom(...Object.values(SAVED_FORMS));

const PIECES = ["", "null", "[]", "{}", "7", '"x"', "*a", "&a ", "[", "{", '"', ": ", "\n", "\0", "---\n", "\ufeff"];
const TOKEN = /"(?:[^"\\]|\\.)*"|[[\]{}]|[\w.]+/g;

/** Where each word, string and pair of brackets starts and ends. */
function spansIn(text) {
  const opened = [];
  return Array.from(text.matchAll(TOKEN)).flatMap(({ 0: token, index }) => {
    if (!"[{".includes(token)) return [["]}".includes(token) ? (opened.pop() ?? index) : index, index + token.length]];
    opened.push(index);
    return [];
  });
}

/** The text with a word or a value replaced, or its bytes cut short or overwritten. */
export function damaged(text) {
  const replaced = fc
    .tuple(fc.constantFrom(...spansIn(text)), fc.constantFrom(...PIECES))
    .map(([[start, end], piece]) => Buffer.from(text.slice(0, start) + piece + text.slice(end)));
  const broken = fc.tuple(anySavedForm, fc.nat(), fc.option(fc.nat(255), { freq: 2 })).map(([save, place, byte]) => {
    const bytes = save(text);
    const index = place % bytes.length;
    return byte === null ? bytes.subarray(0, index) : bytes.fill(byte, index, index + 1);
  });
  return fc.oneof({ arbitrary: replaced, weight: 3 }, { arbitrary: broken, weight: 1 });
}
