// Files, clocks and random bytes, by way of WASI preview 1.

import { address, decode, encode, failure, scratch, scratchAt, sys } from "./sys"

const errors: Record<number, string> = {
  8: "EBADF: bad file descriptor",
  10: "EBUSY: it is in use",
  20: "EEXIST: it already exists",
  28: "EINVAL: invalid argument",
  31: "EISDIR: it is a folder",
  32: "ELOOP: too many symbolic links",
  33: "EMFILE: too many open files",
  37: "ENAMETOOLONG: the name is too long",
  44: "ENOENT: no such file or folder",
  51: "ENOSPC: no space is left",
  54: "ENOTDIR: it is not a folder",
  55: "ENOTEMPTY: the folder is not empty",
  58: "ENOTSUP: it is not supported",
  75: "EXDEV: it would cross mounts",
}

const EACCES = 2, EISDIR = 31

function check(errno: number, op: string, path: string): void {
  if (errno === 0) return
  if (errno === EACCES) throw failure("denied", `${op} ${path} denied`)
  const [code, reason] = (errors[errno] ?? "EIO: input or output failed").split(": ")
  throw failure(code, `${op} ${path}: ${reason} (${code})`)
}

// The host takes an absolute path from any folder, and descriptor 3 is always one.
const ROOT = 3, FOLLOW = 1, FOLDER = 3
const CREATE = 1, DIRECTORY = 2, TRUNCATE = 8, RIGHT_TO_WRITE = 64, APPEND = 1

const absolute = (path: string) => encode(path[0] === "/" || path === "" ? path : "/" + path)

/** Calls a function whose arguments are a folder and a path. */
function onPath(raw: (...args: number[]) => number, path: string): number {
  const name = absolute(path)
  return raw(ROOT, address(name), name.length)
}

function withFile<T>(path: string, how: number, rights: number, flags: number, use: (fd: number) => T): T {
  check(onPath((root, at, size) => sys.path_open(root, FOLLOW, at, size, how, rights, 0, flags, scratchAt), path), "open", path)
  const fd = scratch.getUint32(0, true)
  try {
    return use(fd)
  } finally {
    sys.fd_close(fd)
  }
}

/** Reads or writes once, and returns how many bytes moved. */
export function transfer(op: "read" | "write", fd: number, bytes: Uint8Array, path: string): number {
  scratch.setUint32(0, address(bytes), true)
  scratch.setUint32(4, bytes.length, true)
  check((op === "read" ? sys.fd_read : sys.fd_write)(fd, scratchAt, 1, scratchAt + 8), op, path)
  return scratch.getUint32(8, true)
}

const u64 = (at: number) => scratch.getUint32(at, true) + scratch.getUint32(at + 4, true) * 2 ** 32

export function readFile(path: string): Uint8Array {
  return withFile(path, 0, 0, 0, fd => {
    check(sys.fd_filestat_get(fd, scratchAt), "read", path)
    if (scratch.getUint8(16) === FOLDER) check(EISDIR, "read", path)
    const bytes = new Uint8Array(u64(32))
    let size = 0
    for (let n = 1; n > 0 && size < bytes.length; size += n) n = transfer("read", fd, bytes.subarray(size), path)
    return size < bytes.length ? bytes.slice(0, size) : bytes
  })
}

export function writeFile(path: string, data: Uint8Array, append: boolean): void {
  withFile(path, append ? CREATE : CREATE | TRUNCATE, RIGHT_TO_WRITE, append ? APPEND : 0, fd => {
    for (let done = 0; done < data.length; ) done += transfer("write", fd, data.subarray(done), path)
  })
}

export function listDir(path: string): { name: string; isDir: boolean }[] {
  const HEAD = 24, DOTS = 2 // the size of an entry before its name; the entries . and ..
  return withFile(path, DIRECTORY, 0, 0, fd => {
    const entries = [], bytes = new Uint8Array(16384), view = new DataView(bytes.buffer)
    for (let used = bytes.length; used === bytes.length; ) {
      check(sys.fd_readdir(fd, address(bytes), bytes.length, DOTS + entries.length, scratchAt), "list", path)
      used = scratch.getUint32(0, true)
      for (let at = 0, end; at + HEAD <= used && (end = at + HEAD + view.getUint32(at + 16, true)) <= used; at = end) {
        entries.push({ name: decode(bytes.subarray(at + HEAD, end)), isDir: bytes[at + 20] === FOLDER })
      }
    }
    return entries
  })
}

export function stat(path: string): { size: number; isDir: boolean; modified: number } {
  check(onPath((root, at, size) => sys.path_filestat_get(root, FOLLOW, at, size, scratchAt), path), "stat", path)
  return { size: u64(32), isDir: scratch.getUint8(16) === FOLDER, modified: Math.floor(u64(48) / 1e6) }
}

export function mkdir(path: string): void {
  check(onPath(sys.path_create_directory, path), "mkdir", path)
}

/** Removes a file or an empty folder. */
export function remove(path: string): void {
  const errno = onPath(sys.path_unlink_file, path)
  check(errno === EISDIR ? onPath(sys.path_remove_directory, path) : errno, "remove", path)
}

export function rename(from: string, to: string): void {
  check(onPath((...source) => onPath((...target) => sys.path_rename(...source, ...target), to), from), "rename", from)
}

export function random(length: number): Uint8Array {
  const bytes = new Uint8Array(length)
  sys.random_get(address(bytes), bytes.length)
  return bytes
}

const MONOTONIC = 1

/** In milliseconds. */
export function monotonic(): number {
  sys.clock_time_get(MONOTONIC, 0, scratchAt)
  return u64(0) / 1e6
}

export function sleep(ms: number): void {
  if (!(ms > 0)) return
  new Uint8Array(scratch.buffer).fill(0)
  scratch.setUint32(16, MONOTONIC, true)
  scratch.setBigUint64(24, BigInt(Math.ceil(Math.min(ms, 2 ** 40) * 1e6)), true)
  sys.poll_oneoff(scratchAt, scratchAt + 48, 1, scratchAt + 80)
}
