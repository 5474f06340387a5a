// A plugin's second argument. sdk/airlock.d.ts documents it.

import type { Host, Prompt } from "airlock";
import { console } from "./console";
import { bytesOf, decode, encode, withoutBOM } from "./encoding";
import { fetch } from "./fetch";
import { native } from "./native";

/** Refuses what JavaScript would quietly turn into a name such as "undefined". */
function string(what: string, value: string): string {
  if (typeof value !== "string") throw new TypeError(`${what} must be a string, not ${typeof value}`);
  return value.toWellFormed();
}

const asKey = (key: string) => string("a key", key);
const asPath = (path: string) => string("a path", path);
const asBytes = (data: string | BufferSource) => (typeof data === "string" ? encode(data) : bytesOf(data));

function asJSON(value: unknown): string {
  const json = JSON.stringify(value);
  if (json === undefined) throw new TypeError(`the value must be JSON, not ${typeof value}`);
  return json;
}

/** Reads UTF-8, or UTF-16 that starts with a byte order mark, as Windows programs save it. */
function textOf(bytes: Uint8Array): string {
  const mark = (bytes[0] << 8) | bytes[1];
  if (mark !== 0xfffe && mark !== 0xfeff) return withoutBOM(decode(bytes));
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  const units: string[] = [];
  for (let at = 2; at + 1 < bytes.length; at += 2) units.push(String.fromCharCode(view.getUint16(at, mark === 0xfffe)));
  return units.join("").toWellFormed();
}

function ask(op: "complete" | "embed" | "call_tool", name: string, request: unknown): any {
  return JSON.parse(native.ask(op, string("a name", name), asJSON(request)) ?? "null");
}

function complete(prompt: string | Prompt): string {
  if (typeof prompt === "string") prompt = { messages: [{ role: "user", content: prompt }] };
  if (!Array.isArray(prompt?.messages)) throw new TypeError("a prompt must be a string, or an object with a list of messages");
  const { model = "", system, messages, maxTokens, temperature, schema, ...rest } = prompt;
  const [unknown] = Object.keys(rest);
  if (unknown) throw new TypeError(`a prompt has no key "${unknown}": it takes model, system, messages, maxTokens, temperature and schema`);
  return ask("complete", model, { system, messages, max_tokens: maxTokens, temperature, schema }).text;
}

function embed(texts: string[], model = ""): number[][] {
  if (!Array.isArray(texts)) throw new TypeError(`the texts must be an array, not ${typeof texts}`);
  return texts.length ? ask("embed", model, { texts: texts.map((text) => string("a text", text)) }).vectors : [];
}

export const host: Host = {
  config: (key) => native.config(asKey(key)),
  log: console.log,
  step: (name, value) => native.step(string("a step's name", name), asJSON(value)),
  fetch,
  complete,
  embed,
  callTool: (name, args = {}) => ask("call_tool", name, args),

  state: {
    get(key) {
      const bytes = native.getVar(asKey(key));
      if (!bytes) return undefined;
      try {
        return JSON.parse(decode(bytes, true));
      } catch (cause) {
        // A version of the tool in another language may have stored any bytes.
        throw new TypeError(`the state under ${JSON.stringify(key)} is not JSON`, { cause });
      }
    },
    set: (key, value) => native.setVar(asKey(key), encode(asJSON(value))),
    delete: (key) => native.setVar(asKey(key), undefined),
  },

  files: {
    read: (path) => native.readFile(asPath(path)),
    readText: (path) => textOf(native.readFile(asPath(path))),
    write: (path, data) => native.writeFile(asPath(path), asBytes(data), false),
    append: (path, data) => native.writeFile(asPath(path), asBytes(data), true),
    list: (path) => native.listDir(asPath(path)).sort((a, b) => (a.name < b.name ? -1 : 1)),
    stat(path) {
      const { size, isDir, modified } = native.stat(asPath(path));
      return { size, isDir, modified: new Date(modified) };
    },
    mkdir: (path) => native.mkdir(asPath(path)),
    remove: (path) => native.remove(asPath(path)),
    rename: (from, to) => native.rename(asPath(from), asPath(to)),
  },
};
