// The counterpart of the Go plugin reach: it does each action in a list, and reports what came of it.

import type { Host, HostError, Tool } from "airlock";

const verbs: Record<string, (host: Host, a: string, b: string) => unknown> = {
  log: (host, text) => host.log(text, { n: 1 }),
  warn() {
    const loop: Record<string, unknown> = { url: new URL("http://a.test"), headers: new Headers({ a: "1" }) };
    loop.self = loop;
    console.warn(loop, [new Error("outer", { cause: new TypeError("inner") })]);
  },
  step: (host, name, json) => host.step(name, JSON.parse(json)),
  config: (host, key) => host.config(key),

  get: (host, key) => host.state.get(key),
  set: (host, key, json) => host.state.set(key, json && JSON.parse(json)),
  delete: (host, key) => host.state.delete(key),

  read: (host, path) => host.files.readText(path),
  bytes: (host, path) => host.files.read(path).join(),
  write: (host, path, text) => host.files.write(path, text),
  append: (host, path, byte) => host.files.append(path, Uint8Array.of(0, +byte).subarray(1)),
  list: (host, path) => host.files.list(path).map((entry) => entry.name + (entry.isDir ? "/" : "")).join(),
  stat(host, path) {
    const { size, isDir, modified } = host.files.stat(path);
    return isDir ? "folder" : `${size} ${modified.toISOString()}`;
  },
  mkdir: (host, path) => host.files.mkdir(path),
  remove: (host, path) => host.files.remove(path),
  rename: (host, from, to) => host.files.rename(from, to),

  GET: (_, url) => fetch(url).then(describe),
  POST: (host, url, body) => host.fetch(new Request(url, { method: "POST", headers: { "X-Note": "é" }, body })).then(describe),
  hurry: (_, url, ms) => fetch(url, { signal: AbortSignal.timeout(+ms) }).then(describe),
  aborted: (_, url) => fetch(url, { method: "POST", signal: AbortSignal.abort() }),
};

async function describe(response: Response): Promise<string> {
  return `${response.status} ${response.ok} ${response.headers.get("X-Reply")} ${await response.text()}`;
}

export default (async (args, host) => {
  const results: string[] = [];
  for (const [verb, a, b] of args.do) {
    if (verb === "must") await fetch(a);
    try {
      const result = (await verbs[verb](host, a, b)) ?? "";
      results.push(typeof result === "string" ? result : JSON.stringify(result));
    } catch (error) {
      const { code, name } = error as HostError;
      results.push(typeof code === "string" ? code : name);
    }
  }
  return { results };
}) satisfies Tool<{ do: string[][] }>;
