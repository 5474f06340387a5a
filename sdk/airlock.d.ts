// Types for Airlock plugins in TypeScript and JavaScript: the module "airlock",
// which holds types only, and the globals that a plugin has beyond the language's.
// Use it in place of the "dom" library and @types/node, which promise more than is there.

declare module "airlock" {
  /** A tool, as a module's default export. Its arguments have passed the input schema. */
  export type Tool<Args = any, Result = unknown> = (args: Args, host: Host) => Result | Promise<Result>;

  /**
   * A scorer, as a module's default export. True is 1 and false is 0. Throwing
   * makes the run inconclusive, so answer a bad output with a low score.
   */
  export type Scorer<Output = any, Config = any, Input = any> = (
    c: Case<Output, Config, Input>,
    host: Host,
  ) => boolean | number | Score | Promise<boolean | number | Score>;

  /** A critic, as a module's default export. */
  export type Critic<Output = any, Config = any, Input = any> = (
    c: Case<Output, Config, Input> & { /** The tool's output schema. */ schema?: unknown },
    host: Host,
  ) => Critique<Output> | Promise<Critique<Output>>;

  /** One call of a tool, as a scorer or critic sees it. Nothing checks that the values have these types. */
  export interface Case<Output = any, Config = any, Input = any> {
    input: Input;
    output: Output;
    /** Undefined if the case has no label. */
    expected?: Output;
    /** The scorer's `config` in airlock.yaml, or an empty object. */
    config: Config;
    /** What the tool did during the call. */
    trace: TraceEvent[];
    /** Undefined if the output was made outside Airlock. */
    usage?: Usage;
  }

  /** What the tool's call took. */
  export interface Usage {
    fuel: number;
    /** The most bytes in use. */
    memory: number;
    /** Of the models that it asked, also through other tools. */
    tokens: number;
    latency_ms: number;
    /** Of those tokens, in the currency of the models' prices. */
    cost: number;
  }

  /** A tool's use of a capability, granted or not. */
  export interface TraceEvent {
    /** Such as "log", "step", "file", "http", "state", "model" or "tool". */
    kind: string;
    /** A log level, a file operation or an HTTP method. */
    op?: string;
    /** A path, URL or key, or the name of a step, model or tool. */
    target?: string;
    /** A log line, a step's value or a tool's arguments as JSON, or an outcome. */
    detail?: string;
    denied?: boolean;
    /** Marks a write that was held back, because the call was a dry run. */
    captured?: boolean;
    /** Marks an operation that was granted but did not succeed. An HTTP status of 400 or more counts. */
    failed?: boolean;
    /** What a model or tool took. */
    tokens?: number;
    cost?: number;
  }

  export interface Score {
    /** From 0 to 1. Any other value makes the run inconclusive. */
    score: number;
    /** For a scorer with a pass mark of its own. */
    pass?: boolean;
    reason?: string;
    metrics?: Record<string, number>;
  }

  /** What is wrong with an output. Paths look like items[0].qty, and "" is the whole output. */
  export interface Critique<Output = unknown> {
    missing?: string[];
    wrong?: { path: string; reason: string }[];
    /** A better output, if the critic has one. */
    corrected?: Output;
    /** In this critique, from 0 to 1. */
    confidence: number;
  }

  /** A plugin's way out of the sandbox. All but `fetch` is synchronous, and a failure is a {@link HostError}. */
  export interface Host {
    /** The value that the operator set for a key. */
    config(key: string): string | undefined;
    /** Adds a line to the call's trace, as console.log does. */
    log(...values: unknown[]): void;
    /** Adds an intermediate result to the trace, as JSON, where scorers can judge it. */
    step(name: string, value: unknown): void;
    /** The global fetch. It needs `allow.http`. */
    fetch: typeof fetch;
    /** It needs `allow.state`. */
    state: State;
    /** It needs `allow.read` or `allow.write`. */
    files: Files;
    /** A model's reply. A string is one message from the user. A reply that was cut short or refused throws. It needs `allow.models`. */
    complete(prompt: string | Prompt): string;
    /** A vector for each text, in order. The model is named as in a {@link Prompt}. It needs `allow.models`. */
    embed(texts: string[], model?: string): number[][];
    /** Another tool's result. It needs `allow.tools`. */
    callTool<Result = any>(name: string, args?: object): Result;
  }

  /** Asks a model for its next message. */
  export interface Prompt {
    /** A name under `allow.models`. It may be left out if only one is granted. */
    model?: string;
    system?: string;
    messages: { role: "user" | "assistant"; content: string }[];
    /** Bounds the reply. */
    maxTokens?: number;
    temperature?: number;
    /** A JSON Schema that the reply is asked to follow. The reply is still text, for JSON.parse. */
    schema?: object;
  }

  /** JSON values that last between calls. Changes are saved only if the call succeeds. */
  export interface State {
    get<Value = unknown>(key: string): Value | undefined;
    set(key: string, value: unknown): void;
    delete(key: string): void;
  }

  /** The granted folders, by the paths that the plugin sees. Text is written as UTF-8. */
  export interface Files {
    read(path: string): Uint8Array;
    /** Reads UTF-8, or UTF-16 with a byte order mark. The mark is dropped, and invalid bytes become U+FFFD. */
    readText(path: string): string;
    /** Makes or replaces a file. Its folder must exist. */
    write(path: string, data: string | BufferSource): void;
    /** Adds to the end of a file, which it makes if need be. */
    append(path: string, data: string | BufferSource): void;
    /** A folder's entries, sorted by name. */
    list(path: string): { name: string; isDir: boolean }[];
    stat(path: string): { size: number; isDir: boolean; modified: Date };
    /** Makes one folder. Its parent must exist. */
    mkdir(path: string): void;
    /** Removes a file or an empty folder. */
    remove(path: string): void;
    /** Moves a file or folder within its mount. */
    rename(from: string, to: string): void;
  }

  export interface HostError extends Error {
    /** "denied", a file error's name such as "ENOENT", the code that a called tool failed with, or else "plugin_error". */
    code: string;
  }
}

// Logging

interface Console {
  debug(...values: unknown[]): void;
  log(...values: unknown[]): void;
  info(...values: unknown[]): void;
  warn(...values: unknown[]): void;
  error(...values: unknown[]): void;
  /** The same as debug: it adds no stack. */
  trace(...values: unknown[]): void;
  dir(value: unknown): void;
  /** Logs the rows on one line. */
  table(rows: unknown): void;
  assert(holds: unknown, ...values: unknown[]): void;
  time(label?: string): void;
  timeEnd(label?: string): void;
}
declare var console: Console;

// Time. Timers that are still waiting when the result is ready never run.

declare function setTimeout<A extends unknown[]>(callback: (...args: A) => void, ms?: number, ...args: A): number;
declare function setTimeout(callback: (value: undefined) => void, ms?: number): number;
declare function setInterval<A extends unknown[]>(callback: (...args: A) => void, ms?: number, ...args: A): number;
declare function clearTimeout(id: number | undefined): void;
declare function clearInterval(id: number | undefined): void;
declare function queueMicrotask(callback: () => void): void;
declare var performance: { now(): number };

// Data

type BufferSource = ArrayBuffer | ArrayBufferView;

declare var self: typeof globalThis;
declare function atob(base64: string): string;
declare function btoa(latin1: string): string;
declare function structuredClone<T>(value: T): T;

interface Crypto {
  getRandomValues<T extends ArrayBufferView>(integers: T): T;
  randomUUID(): string;
}
declare var crypto: Crypto;

declare class DOMException extends Error {
  constructor(message?: string, name?: string);
  readonly code: number;
}

interface TextEncoder {
  readonly encoding: string;
  encode(text?: string): Uint8Array;
  encodeInto(text: string, target: Uint8Array): { read: number; written: number };
}
declare var TextEncoder: new () => TextEncoder;

interface TextDecoder {
  readonly encoding: string;
  readonly fatal: boolean;
  readonly ignoreBOM: boolean;
  decode(data?: BufferSource, options?: { stream?: boolean }): string;
}
declare var TextDecoder: new (label?: "utf-8" | "utf8", options?: { fatal?: boolean; ignoreBOM?: boolean }) => TextDecoder;

// URLs

interface URL {
  href: string;
  readonly origin: string;
  protocol: string;
  username: string;
  password: string;
  host: string;
  hostname: string;
  port: string;
  pathname: string;
  search: string;
  readonly searchParams: URLSearchParams;
  hash: string;
  toJSON(): string;
}
declare var URL: {
  new (url: string | URL, base?: string | URL): URL;
  parse(url: string | URL, base?: string | URL): URL | null;
  canParse(url: string | URL, base?: string | URL): boolean;
};

type PairsInit = Iterable<readonly string[]> | Record<string, string>;

/** What Headers and URLSearchParams share. */
interface NamedValues extends Iterable<[string, string]> {
  get(name: string): string | null;
  has(name: string): boolean;
  set(name: string, value: string): void;
  append(name: string, value: string): void;
  delete(name: string): void;
  entries(): IterableIterator<[string, string]>;
  keys(): IterableIterator<string>;
  values(): IterableIterator<string>;
  forEach(visit: (value: string, name: string) => void): void;
}

interface URLSearchParams extends NamedValues {
  readonly size: number;
  getAll(name: string): string[];
  has(name: string, value?: string): boolean;
  delete(name: string, value?: string): void;
  sort(): void;
}
declare var URLSearchParams: new (init?: string | PairsInit) => URLSearchParams;

// HTTP

/** Sends a request, and blocks until the whole response is in. A denial or failure rejects with a TypeError that has a `code`. */
declare function fetch(input: RequestInfo, init?: RequestInit): Promise<Response>;

type RequestInfo = string | URL | Request;
type HeadersInit = PairsInit;
type BodyInit = string | BufferSource | URLSearchParams;

interface RequestInit {
  method?: string;
  headers?: HeadersInit;
  body?: BodyInit | null;
  /** It cannot cut a request short, but rejects one that ends too late. */
  signal?: AbortSignal | null;
  redirect?: "follow";
}

interface ResponseInit {
  status?: number;
  statusText?: string;
  headers?: HeadersInit;
}

interface Headers extends NamedValues {}
declare var Headers: new (init?: HeadersInit) => Headers;

interface Body {
  readonly headers: Headers;
  readonly bodyUsed: boolean;
  text(): Promise<string>;
  json(): Promise<any>;
  bytes(): Promise<Uint8Array>;
  arrayBuffer(): Promise<ArrayBuffer>;
}

interface Request extends Body {
  readonly url: string;
  readonly method: string;
  readonly signal: AbortSignal;
  clone(): Request;
}
declare var Request: new (input: RequestInfo, init?: RequestInit) => Request;

interface Response extends Body {
  readonly status: number;
  /** Empty in a response from fetch. */
  readonly statusText: string;
  readonly ok: boolean;
  /** The URL that was asked for, also after a redirect. */
  readonly url: string;
  clone(): Response;
}
declare var Response: {
  new (body?: BodyInit | null, init?: ResponseInit): Response;
  json(value: unknown, init?: ResponseInit): Response;
};

type AbortListener = (event: { type: "abort"; target: AbortSignal }) => void;

interface AbortSignal {
  readonly aborted: boolean;
  readonly reason: any;
  onabort: AbortListener | null;
  throwIfAborted(): void;
  addEventListener(type: "abort", listener: AbortListener, options?: { once?: boolean }): void;
  removeEventListener(type: "abort", listener: AbortListener): void;
}
declare var AbortSignal: Function & {
  prototype: AbortSignal;
  abort(reason?: unknown): AbortSignal;
  timeout(ms: number): AbortSignal;
  any(signals: Iterable<AbortSignal>): AbortSignal;
};

interface AbortController {
  readonly signal: AbortSignal;
  abort(reason?: unknown): void;
}
declare var AbortController: new () => AbortController;
