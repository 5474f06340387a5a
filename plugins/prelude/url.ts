// URL, by the URL Standard, less the Windows drive letters of file: URLs.

import { parseHostname } from "./hostname";
import { bind, URLSearchParams } from "./params";
import { percentEncode, unsafe } from "./percent";

/** A URL's parts, escaped. Query and fragment keep their ? and #, so that empty differs from absent. */
interface Parts {
  protocol: string;
  username: string;
  password: string;
  hostname?: string;
  port: string;
  path: string;
  query: string;
  fragment: string;
}

const defaultPorts: Record<string, string> = { "http:": "80", "https:": "443", "ws:": "80", "wss:": "443", "ftp:": "21", "file:": "" };

const isSpecial = (url: Parts) => url.protocol in defaultPorts;
/** An opaque path, as of mailto: or data:, has no segments. */
const isOpaque = (url: Parts) => url.hostname === undefined && url.path[0] !== "/";
const takesLogin = (url: Parts) => !!url.hostname && url.protocol !== "file:";
const clean = (text: unknown) => `${text}`.replace(/[\t\n\r]/g, "");
const slashed = (url: Parts, text: string) => (isSpecial(url) ? text.replaceAll("\\", "/") : text);
const queryOf = (url: Parts, text: string) => percentEncode(text, isSpecial(url) ? unsafe.specialQuery : unsafe.query);

/** Escapes a path that starts with a slash or is empty, and resolves its dots. */
function pathOf(url: Parts, text: string): string {
  const given = percentEncode(text, unsafe.path).split("/").slice(1);
  const segments: string[] = [];
  for (const [i, segment] of given.entries()) {
    const dots = segment.replace(/%2e/gi, ".");
    if (dots === "..") segments.pop();
    if (dots !== "." && dots !== "..") segments.push(segment);
    else if (i === given.length - 1) segments.push("");
  }
  return segments.length || isSpecial(url) ? `/${segments.join("/")}` : "";
}

function setPort(url: Parts, digits: string): boolean {
  if (!/^\d*$/.test(digits) || +digits > 65535 || (digits && !takesLogin(url))) return false;
  url.port = !digits || `${+digits}` === defaultPorts[url.protocol] ? "" : `${+digits}`;
  return true;
}

function setHostname(url: Parts, text: string): boolean {
  const isFile = url.protocol === "file:";
  const hostname = isFile && !text ? "" : parseHostname(text, isSpecial(url));
  if (hostname === undefined || (!hostname && (url.username || url.password || url.port))) return false;
  url.hostname = isFile && hostname === "localhost" ? "" : hostname;
  return true;
}

/** Splits at the colon before a port. */
const splitHost = (text: string) => /^(\[.*?\][^:]*|[^:]*)(:?)(.*)/s.exec(text)!.slice(1);

function setAuthority(url: Parts, text: string): boolean {
  const at = text.lastIndexOf("@");
  const [username, ...password] = text.slice(0, Math.max(at, 0)).split(":");
  const [hostname, colon, port] = splitHost(text.slice(at + 1));
  url.username = percentEncode(username, unsafe.userinfo);
  url.password = percentEncode(password.join(":"), unsafe.userinfo);
  return setHostname(url, hostname) && setPort(url, port) && (takesLogin(url) || (at < 0 && !colon));
}

function parse(input: unknown, base?: Parts): Parts | undefined {
  const trimmed = clean(input).replace(/^[\0- ]+|(?<![\0- ])[\0- ]+$/g, "");
  const [, scheme, body, query = "", fragment = ""] = /^([a-z][a-z\d+.-]*:)?([^?#]*)(\?[^#]*)?(#.*)?/is.exec(trimmed)!;
  const protocol = scheme?.toLowerCase() ?? base?.protocol;
  if (!protocol) return undefined;
  const url: Parts = { protocol, username: "", password: "", port: "", path: "", query, fragment: percentEncode(fragment, unsafe.fragment) };
  url.query = queryOf(url, query);
  if (scheme && !(isSpecial(url) && protocol === base?.protocol)) base = undefined;
  if (base && isOpaque(base) && (body || query || !fragment)) return undefined;

  let path = slashed(url, body);
  const needsHost = isSpecial(url) && protocol !== "file:"; // and then any number of slashes will do
  if (path.startsWith("//") || (needsHost && !base)) {
    const [, authority, rest] = /^([^/]*)(.*)/s.exec(needsHost ? path.replace(/^\/+/, "") : path.slice(2))!;
    if (!setAuthority(url, authority)) return undefined;
    path = rest;
  } else if (base) {
    if (!path) return { ...base, query: url.query || base.query, fragment: url.fragment };
    Object.assign(url, base, { query: url.query, fragment: url.fragment });
    if (path[0] !== "/") path = `${base.path.slice(0, Math.max(base.path.lastIndexOf("/"), 0))}/${path}`;
  } else if (protocol === "file:") {
    url.hostname = "";
    path = path.replace(/^\/?/, "/");
  } else if (path[0] !== "/") {
    return { ...url, path: percentEncode(path, unsafe.opaque) };
  }
  return { ...url, path: pathOf(url, path) };
}

function mustParse(input: unknown, base?: Parts): Parts {
  const url = parse(input, base);
  if (!url) throw new TypeError(`Invalid URL: ${JSON.stringify(`${input}`)}`);
  return url;
}

/** As on the web, a setter other than href ignores a value that does not fit. */
export class URL {
  #url: Parts;
  #params?: URLSearchParams;

  constructor(url: string | globalThis.URL, base?: string | globalThis.URL) {
    this.#url = mustParse(url, base === undefined ? base : mustParse(base));
  }

  static parse(url: string | globalThis.URL, base?: string | globalThis.URL): URL | null {
    try {
      return new URL(url, base);
    } catch {
      return null;
    }
  }

  static canParse(url: string | globalThis.URL, base?: string | globalThis.URL): boolean {
    return !!URL.parse(url, base);
  }

  #bindParams(): void {
    if (this.#params) bind(this.#params, this.#url.query, (query) => (this.#url.query = query && `?${query}`));
  }

  #setHost(text: string, withPort: boolean): void {
    const url = this.#url;
    const [hostname, colon, port] = splitHost(slashed(url, clean(text)).split(/[/?#]/)[0]);
    if (isOpaque(url) || (colon && (!withPort || !hostname || url.protocol === "file:"))) return;
    if (setHostname(url, hostname) && port) this.port = port;
  }

  get href() {
    const { protocol, username, password, hostname, path, query, fragment } = this.#url;
    const login = username || password ? `${username}${password && `:${password}`}@` : "";
    // Without the "/." such a path would be read back as a host.
    const authority = hostname !== undefined ? `//${login}${this.host}` : path.startsWith("//") ? "/." : "";
    return protocol + authority + path + query + fragment;
  }
  set href(text: string) {
    this.#url = mustParse(text);
    this.#bindParams();
  }

  get origin() {
    return defaultPorts[this.protocol] ? `${this.protocol}//${this.host}` : "null";
  }

  get protocol() {
    return this.#url.protocol;
  }
  set protocol(text: string) {
    const url = this.#url;
    const protocol = /^[a-z][a-z\d+.-]*:/i.exec(`${clean(text)}:`)?.[0].toLowerCase();
    if (!protocol || protocol in defaultPorts !== isSpecial(url)) return;
    if (protocol === "file:" ? url.username || url.password || url.port : isSpecial(url) && !url.hostname) return;
    url.protocol = protocol;
    setPort(url, url.port);
  }

  get username() {
    return this.#url.username;
  }
  set username(text: string) {
    if (takesLogin(this.#url)) this.#url.username = percentEncode(`${text}`, unsafe.userinfo);
  }

  get password() {
    return this.#url.password;
  }
  set password(text: string) {
    if (takesLogin(this.#url)) this.#url.password = percentEncode(`${text}`, unsafe.userinfo);
  }

  get host() {
    return this.hostname + (this.port && `:${this.port}`);
  }
  set host(text: string) {
    this.#setHost(text, true);
  }

  get hostname() {
    return this.#url.hostname ?? "";
  }
  set hostname(text: string) {
    this.#setHost(text, false);
  }

  get port() {
    return this.#url.port;
  }
  set port(text: string) {
    const digits = /^\d+|^$/.exec(clean(text));
    if (digits) setPort(this.#url, digits[0]);
  }

  get pathname() {
    return this.#url.path;
  }
  set pathname(text: string) {
    const url = this.#url;
    const path = slashed(url, clean(text));
    if (!isOpaque(url)) url.path = pathOf(url, path || url.hostname === undefined ? path.replace(/^\/?/, "/") : "");
  }

  get search() {
    return this.#url.query === "?" ? "" : this.#url.query;
  }
  set search(text: string) {
    this.#url.query = `${text}` && queryOf(this.#url, clean(`${text}`.replace(/^\??/, "?")));
    this.#bindParams();
  }

  get searchParams(): URLSearchParams {
    if (!this.#params) {
      this.#params = new URLSearchParams();
      this.#bindParams();
    }
    return this.#params;
  }

  get hash() {
    return this.#url.fragment === "#" ? "" : this.#url.fragment;
  }
  set hash(text: string) {
    this.#url.fragment = `${text}` && percentEncode(clean(`${text}`.replace(/^#?/, "#")), unsafe.fragment);
  }

  toString(): string {
    return this.href;
  }

  toJSON(): string {
    return this.href;
  }
}
