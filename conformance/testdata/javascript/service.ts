// Asks models and tools as the Go plugin "reach" does.

import type { Host, HostError, Tool } from "airlock";

const verbs: Record<string, (host: Host, what: string, text: string) => string> = {
  complete: (host, model, content) =>
    host.complete({ model, system: "be brief", messages: [{ role: "user", content }], maxTokens: 9, temperature: 0 }),
  embed: (host, model, text) => JSON.stringify(host.embed([text], model)),
  call: (host, name, args) => JSON.stringify(host.callTool(name, JSON.parse(args))),
  say: (host, text) => host.complete(text),
  prompt: (host, json) => host.complete(JSON.parse(json)),
};

export default (({ do: actions }, host) => ({
  results: actions.map(([verb, what, text]) => {
    try {
      return verbs[verb](host, what, text);
    } catch (thrown) {
      const error = thrown as HostError;
      return error.code === "denied" ? "denied" : `error: ${error.message}`;
    }
  }),
})) satisfies Tool<{ do: string[][] }>;
