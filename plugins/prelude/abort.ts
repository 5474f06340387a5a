// AbortController and AbortSignal, without the rest of the DOM's events.

import { setTimeout } from "./timers";

let abort: (signal: AbortSignal, reason: unknown) => void;

export class AbortSignal {
  aborted = false;
  reason: unknown;
  onabort: AbortListener | null = null;
  #listeners = new Set<AbortListener>();

  static {
    abort = (signal, reason = new DOMException("This operation was aborted", "AbortError")) => {
      if (signal.aborted) return;
      signal.aborted = true;
      signal.reason = reason;
      const event = { type: "abort", target: signal } as const;
      signal.onabort?.(event);
      for (const listener of signal.#listeners) listener.call(signal, event);
    };
  }

  static abort(reason?: unknown): AbortSignal {
    const signal = new AbortSignal();
    abort(signal, reason);
    return signal;
  }

  static timeout(ms: number): AbortSignal {
    const signal = new AbortSignal();
    setTimeout(abort, ms, signal, new DOMException("The operation timed out", "TimeoutError"));
    return signal;
  }

  static any(sources: Iterable<globalThis.AbortSignal>): AbortSignal {
    const signal = new AbortSignal();
    for (const source of sources) {
      if (source.aborted) abort(signal, source.reason);
      source.addEventListener("abort", () => abort(signal, source.reason));
    }
    return signal;
  }

  throwIfAborted(): void {
    if (this.aborted) throw this.reason;
  }

  addEventListener(type: string, listener: AbortListener): void {
    if (type === "abort") this.#listeners.add(listener);
  }

  removeEventListener(type: string, listener: AbortListener): void {
    if (type === "abort") this.#listeners.delete(listener);
  }
}

export class AbortController {
  readonly signal = new AbortSignal();

  abort(reason?: unknown): void {
    abort(this.signal, reason);
  }
}
