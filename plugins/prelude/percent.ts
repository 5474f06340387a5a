// Percent-encoding, as the URL Standard has it.

import { decode } from "./encoding";

/** What each part of a URL escapes: all but printable ASCII, and some of that. */
export const unsafe = {
  opaque: /[^ -~]+/g,
  fragment: /[^!-~]+|["<>`]/g,
  query: /[^!-~]+|["#<>]/g,
  specialQuery: /[^!-~]+|["#<>']/g,
  path: /[^!-~]+|["#<>?^`{}]/g,
  userinfo: /[^\w!$%&'()*+,.~-]+/g,
  form: /[^\w*.-]+/g,
};

export function percentEncode(text: string, set: RegExp): string {
  return text.toWellFormed().replace(set, (run) =>
    encodeURIComponent(run).replace(/[!'()~]/g, (c) => `%${c.charCodeAt(0).toString(16).toUpperCase()}`),
  );
}

/** Unlike decodeURIComponent, this accepts a stray % and invalid UTF-8. */
export function percentDecode(text: string): string {
  return text.replace(/(%[\da-f]{2})+/gi, (run) => decode(Uint8Array.fromHex(run.replaceAll("%", ""))));
}
