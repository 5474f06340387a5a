// The host of a URL. What a plugin may reach does not rest on this: Airlock
// parses and checks each request's URL again, outside the sandbox.

import { percentDecode, percentEncode, unsafe } from "./percent";

const forbidden = /[\0\t\n\r #/:<>?@[\\\]^|]/;

/** Gives a host's normal form, or undefined if it is invalid. Only a special scheme's is a domain. */
export function parseHostname(text: string, special: boolean): string | undefined {
  if (text[0] === "[") return text.endsWith("]") ? ipv6(text.slice(1, -1)) : undefined;
  if (!special) return forbidden.test(text) ? undefined : percentEncode(text, unsafe.opaque);
  // Close to IDNA's mapping, whose tables are too large to carry.
  const domain = percentDecode(text)
    .normalize("NFKC")
    .replace(/[A-Z]+|[^\0-\x7f]/gu, (letters) => letters.toLowerCase()) // one by one, so that no sigma is final
    .replaceAll("\u3002", ".")
    .replace(/[\xad\u200b\ufe0f\ufeff]/g, "");
  if (!domain || forbidden.test(domain) || /[\0-\x1f%\x7f-\x9f\ufffd]/.test(domain)) return undefined;
  if (/(^|\.)(\d+|0x[\da-f]*)\.?$/.test(domain)) return ipv4(domain);
  return domain.replace(/[^.]+/g, (label) => (/[^ -~]/.test(label) ? `xn--${punycode(label)}` : label));
}

/** Reads up to four decimal, octal or hexadecimal numbers, of which the last fills the rest. */
function ipv4(text: string): string | undefined {
  const parts = text.replace(/\.$/, "").split(".");
  let address = 0;
  for (const [i, part] of parts.entries()) {
    if (i > 3 || !/^(0x[\da-f]*|0[0-7]*|[1-9]\d*)$/.test(part)) return undefined;
    const value = parseInt(part, part[1] === "x" ? 16 : part[0] === "0" ? 8 : 10) || 0;
    const last = i === parts.length - 1;
    if (value >= (last ? 256 ** (4 - i) : 256)) return undefined;
    address += last ? value : value * 256 ** (3 - i);
  }
  return [24, 16, 8, 0].map((shift) => (address >>> shift) & 255).join(".");
}

function ipv6(text: string): string | undefined {
  const hex = text.replace(/:(\d+)\.(\d+)\.(\d+)\.(\d+)$/, (dotted, a, b, c, d) =>
    ipv4(dotted.slice(1)) === dotted.slice(1) ? `:${(a * 256 + +b).toString(16)}:${(c * 256 + +d).toString(16)}` : dotted,
  );
  const [head, tail, extra] = hex.split("::").map((half) => (half ? half.split(":") : []));
  const missing = 8 - head.length - (tail?.length ?? 0);
  if (extra || (tail ? missing < 1 : missing)) return undefined;
  const groups = [...head, ...Array(missing).fill("0"), ...(tail ?? [])];
  if (!groups.every((group) => /^[\da-f]{1,4}$/i.test(group))) return undefined;
  const full = `:${groups.map((group) => parseInt(group, 16).toString(16)).join(":")}:`;
  const zeros = full.match(/:(0:){2,}/g)?.sort((a, b) => b.length - a.length)[0];
  return `[${(zeros ? full.replace(zeros, "::") : full).replace(/^:(?!:)|(?<!:):$/g, "")}]`;
}

/** Encodes a label by RFC 3492, whose constants these are. */
function punycode(label: string): string {
  const points = Array.from(label, (c) => c.codePointAt(0)!);
  const digit = (value: number) => "abcdefghijklmnopqrstuvwxyz0123456789"[value];
  let out = label.replace(/[^ -~]/g, "");
  const basic = out.length;
  if (basic) out += "-";
  for (let done = basic, next = 128, delta = 0, bias = 72; done < points.length; next++, delta++) {
    const least = Math.min(...points.filter((point) => point >= next));
    delta += (least - next) * (done + 1);
    next = least;
    for (const point of points) {
      if (point < next) delta++;
      if (point !== next) continue;
      let rest = delta;
      for (let k = 36, t; rest >= (t = Math.min(Math.max(k - bias, 1), 26)); k += 36) {
        out += digit(t + ((rest - t) % (36 - t)));
        rest = Math.floor((rest - t) / (36 - t));
      }
      out += digit(rest);
      delta = Math.floor(delta / (done === basic ? 700 : 2));
      delta += Math.floor(delta / ++done);
      for (bias = 0; delta > 455; bias += 36) delta = Math.floor(delta / 35);
      bias += Math.floor((36 * delta) / (delta + 38));
      delta = 0;
    }
  }
  return out;
}
