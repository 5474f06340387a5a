// Timers. Nothing runs in the background: the call's loop asks for the next
// timer when it has no other work, and the rest are dropped when the call ends.

import { native } from "./native";

interface Timer {
  id: number;
  delay: number;
  due: number;
  repeats: boolean;
  run(): void;
}

const queue: Timer[] = []; // by due time, and among equals in the order set
const active = new Map<number, Timer>();
let lastID = 0;

function enqueue(timer: Timer): void {
  timer.due = native.monotonic() + timer.delay;
  let low = 0;
  for (let high = queue.length; low < high; ) {
    const middle = (low + high) >> 1;
    if (queue[middle].due <= timer.due) low = middle + 1;
    else high = middle;
  }
  queue.splice(low, 0, timer);
}

function starter(repeats: boolean) {
  return <A extends unknown[]>(callback: (...args: A) => void, ms = 0, ...args: A): number => {
    if (typeof callback !== "function") throw new TypeError("a timer's callback must be a function");
    const timer = { id: ++lastID, delay: Math.max(ms | 0, 0), due: 0, repeats, run: () => callback(...args) };
    active.set(timer.id, timer);
    enqueue(timer);
    return timer.id;
  };
}

export const setTimeout = starter(false);
export const setInterval = starter(true);

export function clearTimer(id = 0): void {
  const timer = active.get(id);
  if (!timer) return;
  active.delete(id);
  queue.splice(queue.indexOf(timer), 1);
}

/** Sleeps until the earliest timer is due and runs it. False if there is none. */
export function runNextTimer(): boolean {
  const timer = queue.shift();
  if (!timer) return false;
  // A timer that was set while the script loaded is due by another clock.
  const wait = Math.min(timer.due - native.monotonic(), timer.delay);
  if (wait > 0) native.sleep(wait);
  if (timer.repeats) enqueue(timer);
  else active.delete(timer.id);
  timer.run();
  return true;
}
