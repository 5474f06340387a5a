// fetch and its classes. The host sends one request at a time and returns the
// whole response, so there are no streams.

import { AbortSignal } from "./abort";
import { bytesOf, decode, encode, withoutBOM } from "./encoding";
import { native } from "./native";
import { byName, Pairs, pairsOf, URLSearchParams, type Pair } from "./params";
import { setTimeout } from "./timers";
import { URL } from "./url";

function token(what: string, text: string): string {
  if (!/^[\w!#$%&'*+.^`|~-]+$/.test(text)) throw new TypeError(`invalid ${what} ${JSON.stringify(text)}`);
  return `${text}`;
}

const headerName = (name: string) => token("header name", name).toLowerCase();

function headerValue(name: string, value: string): string {
  const trimmed = `${value}`.replace(/^[\t\n\r ]+|(?<![\t\n\r ])[\t\n\r ]+$/g, "");
  if (/[\0\n\r]/.test(trimmed)) throw new TypeError(`the value of header ${name} has a line break or NUL`);
  return trimmed;
}

export class Headers extends Pairs {
  #values = new Map<string, string>();

  constructor(init: PairsInit = []) {
    super();
    for (const [name, value] of pairsOf(init)) this.append(name, value);
  }

  get(name: string): string | null {
    return this.#values.get(headerName(name)) ?? null;
  }

  has(name: string): boolean {
    return this.#values.has(headerName(name));
  }

  set(name: string, value: string): void {
    this.#values.set(headerName(name), headerValue(name, value));
  }

  append(name: string, value: string): void {
    const key = headerName(name);
    const before = this.#values.has(key) ? this.#values.get(key) + (key === "cookie" ? "; " : ", ") : "";
    this.#values.set(key, before + headerValue(name, value));
  }

  delete(name: string): void {
    this.#values.delete(headerName(name));
  }

  entries(): IterableIterator<Pair> {
    return [...this.#values].sort(byName).values();
  }
}

/** Gives a message's body, if it has one, and marks it as used unless `keep`. */
let takeBody: (message: Message, keep?: boolean) => Uint8Array | undefined;

/** The headers and body of a request or a response. */
class Message {
  readonly headers: Headers;
  #body?: Uint8Array;
  #used = false;

  static {
    takeBody = (message, keep) => {
      if (message.#used) throw new TypeError("the body has already been read");
      message.#used = !keep && !!message.#body;
      return message.#body;
    };
  }

  constructor(body: BodyInit | null | undefined, headers: PairsInit | undefined) {
    this.headers = new Headers(headers);
    if (body === undefined || body === null) return;
    if (body instanceof ArrayBuffer || ArrayBuffer.isView(body)) {
      this.#body = bytesOf(body).slice();
      return;
    }
    this.#body = encode(`${body}`);
    const type = body instanceof URLSearchParams ? "application/x-www-form-urlencoded" : "text/plain";
    if (!this.headers.has("content-type")) this.headers.set("content-type", `${type};charset=UTF-8`);
  }

  get bodyUsed(): boolean {
    return this.#used;
  }

  #read(): Uint8Array {
    return takeBody(this) ?? new Uint8Array();
  }

  async bytes(): Promise<Uint8Array> {
    return this.#read();
  }

  async arrayBuffer(): Promise<ArrayBuffer> {
    return this.#read().slice().buffer;
  }

  async text(): Promise<string> {
    return withoutBOM(decode(this.#read()));
  }

  // It awaits nothing, so that the stack of a SyntaxError still has the caller.
  async json(): Promise<any> {
    return JSON.parse(withoutBOM(decode(this.#read())));
  }
}

export class Request extends Message {
  readonly url: string;
  readonly method: string;
  readonly signal: globalThis.AbortSignal;

  constructor(input: RequestInfo, init: RequestInit = {}) {
    const from = input instanceof Request ? input : undefined;
    const body = init.body ?? (from && takeBody(from));
    super(body, init.headers ?? from?.headers);
    this.url = from?.url ?? new URL(`${input}`).href;
    this.method = token("method", init.method ?? from?.method ?? "GET").toUpperCase();
    this.signal = init.signal ?? from?.signal ?? new AbortSignal();
    if (body !== undefined && /^(GET|HEAD)$/.test(this.method)) throw new TypeError(`a ${this.method} request cannot have a body`);
    if ((init.redirect ?? "follow") !== "follow") throw new TypeError(`redirect must be "follow": the host follows those that are granted`);
  }

  clone(): Request {
    return new Request(this.url, { ...this, body: takeBody(this, true) });
  }
}

export class Response extends Message {
  readonly status: number;
  readonly statusText: string;
  readonly ok: boolean;
  readonly url: string = "";

  constructor(body?: BodyInit | null, { status = 200, statusText = "", headers }: ResponseInit = {}) {
    super(body, headers);
    if (!(status >= 200 && status <= 599)) throw new RangeError(`status ${status} is not from 200 to 599`);
    this.status = status;
    this.statusText = statusText;
    this.ok = status < 300;
  }

  static json(value: unknown, init: ResponseInit = {}): Response {
    const headers = new Headers(init.headers);
    if (!headers.has("content-type")) headers.set("content-type", "application/json");
    return new Response(JSON.stringify(value), { ...init, headers });
  }

  clone(): Response {
    return received(this.url, { ...this, body: takeBody(this, true) });
  }
}

/** Makes a response with any status, as a server may send one that the constructor refuses. */
function received(url: string, { status, body, ...init }: ResponseInit & { status: number; body?: Uint8Array }): Response {
  return Object.assign(new Response(body, init), { url, status, ok: status >= 200 && status < 300 });
}

/** Sends a request. A failure is a TypeError, as on the web, with the host's message and code. */
function send(request: Request): Response {
  const url = request.url.split("#")[0];
  const body = takeBody(request);
  try {
    return received(url, native.http({ method: request.method, url, headers: Object.fromEntries(request.headers), body }));
  } catch (error) {
    const { message, code } = error as Error & { code?: string };
    throw code ? Object.assign(new TypeError(message), { code }) : error;
  }
}

export async function fetch(input: RequestInfo, init?: RequestInit): Promise<Response> {
  const request = new Request(input, init);
  request.signal.throwIfAborted();
  const response = send(request);
  if (init?.signal || input instanceof Request) {
    // No timer can run during a request. Let those that fell due abort it now.
    await new Promise<void>((resolve) => setTimeout(resolve));
    request.signal.throwIfAborted();
  }
  return response;
}
