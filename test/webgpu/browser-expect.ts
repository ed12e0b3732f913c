/** Stands in for vitest in a page, with the two matchers that the checks use. */
const text = (value) => JSON.stringify(value, (_, part) => (typeof part === "number" ? String(part) : part));

export function expect(actual, message = "") {
  const toEqual = (expected) => {
    if (text(actual) !== text(expected)) throw new Error(`${message} Expected ${text(expected)}, got ${text(actual)}`);
  };
  return { toBe: toEqual, toEqual };
}
