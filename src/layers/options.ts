import { requireChoice, show } from "../common/checks.ts";

/** Returns `options` if it has no other keys than `known`, so that a misspelt option cannot pass for its default. */
export function requireKnown<Options extends object>(options: Options, ...known: (keyof Options & string)[]): Options {
  if (typeof options !== "object" || !options) throw new TypeError(`Options must be an object, not ${show(options)}`);
  for (const name of Object.keys(options)) {
    if (known.length === 0) throw new RangeError(`it takes no options, but is given ${show(name)}`);
    requireChoice("An option", name, known);
  }
  return options;
}

/** Returns `value` if it is a boolean, and false if it is left out. */
export function requireFlag(name: string, value: boolean = false): boolean {
  if (typeof value === "boolean") return value;
  throw new TypeError(`${name} must be true or false, but is ${show(value)}`);
}
