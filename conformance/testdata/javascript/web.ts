// Runs the web's APIs over tables of inputs. Airlock and Node must agree on every
// line of the result and of the console. It keeps to what Node 18 and later agree on.

const lines: string[] = [];

async function probe(name: string, run: () => unknown): Promise<void> {
  try {
    lines.push(`${name}: ${JSON.stringify(await run())}`);
  } catch (error) {
    lines.push(`${name}: throws ${(error as Error).name}`);
  }
}

async function each<T>(name: string, inputs: T[], run: (input: T) => unknown): Promise<void> {
  for (const input of inputs) await probe(`${name} ${JSON.stringify(input)}`, () => run(input));
}

const words = (text: string) => text.trim().split(/\s+/);
const sleep = (ms: number) => new Promise((resolve) => setTimeout(resolve, ms));
const fields = ["href", "protocol", "username", "password", "host", "hostname", "port", "pathname", "search", "hash"] as const;
const partsOf = (url: URL) => [url.origin, ...fields.map((field) => url[field]), [...url.searchParams]];

async function urls() {
  const absolute = words(String.raw`
    HTTP://Example.COM:80 https://u:p@a.test:8443/x/y?q=1&r=%20#f https://a.test:0443/ http://a.test:/ http://a.test:65536 http://a.test:8x
    http:a.test/x http:///a.test http:\\a.test\x\y http:// http://@ http://u@ http://:@a.test http://a@b:c:d@a.test http://a.test?# nothing //a.test 1a:b
    http://a.test/a/./b/../../../c/. http://a.test/%2e%2E/a/.%2e/b/%2e http://a.test//a//../b http://a.test/é😀?é'"<>#é'"<> http://a.test/%zz%{}
    http://0x7f.1 http://2130706433 http://0177.0.0.1. http://1.2.3.4.5 http://256.1.1.1 http://1.2.65536 http://a.09 http://0x http://1.a
    http://[::1]:80 http://[0:0:1:0:0:0:1:0] http://[1:0:0:2:0:0:3:4] http://[::FFFF:1.2.3.4] http://[::] http://[1::] http://[1:2:3:4:5:6:7::]
    http://[1::2::3] http://[1:2] http://[::1.2.3.256] http://[::01.2.3.4] http://[::1 http://[::1]x http://[12345::]
    http://Bücher.test http://例え。テスト http://ΣΟΦΟΣ.test http://faß.test http://ｅｘ.test http://%41.test http://a%2fb http://a%ff http://a<b http://a_b.test
    ws://a.test:80 wss://a.test:80 ftp://a.test:21/x file:///a/../b file://localhost/a file://h/a file:a file://h:1/ file://u@h/
    mailto:A@b.test?subject=é data:text/plain,a/../é#x urn:a:b git+ssh://u@Host.test:22/a/../b x://h x://é x:///a x:/.//a x://:1 x://h\a x://h/a\b?'`);
  await each("URL", [...absolute, "", " \thttp://a.te\nst/a b?c d#e f \0", "http://a b/", "http://a.test/\ud800"], (text) => partsOf(new URL(text)));

  const relative = ["", ...words(String.raw`g ./g g/ /g //g ///g \g ?y #s . .. ../.. ../../../g g;x?y#s http:g http:/g https:g`)];
  for (const base of ["http://u:p@a.test:81/b/c/d?q#f", "file:///b/c", "x://h/b/c/d/e?q"]) {
    await each(`URL on ${base}`, relative, (text) => new URL(text, base).href);
  }
  await each("URL on an opaque base", ["#s", "g", "/g", ""], (text) => new URL(text, "mailto:a?b").href);
  await each("canParse", [["/a"], ["/a", "http://a.test"], ["http://a.test", "bad"]], ([text, base]) => URL.canParse(text, base));

  const values = {
    href: ["https://b.test/?z=1", "bad"],
    protocol: ["https", "WS:", "y", "1"],
    username: ["", "é:@"],
    password: ["", "a b"],
    host: ["B.test:80", "b.test/x", "b.test:1x", "[::1]:2", "a b"],
    hostname: ["b.test", "0x7f.1", "a b"],
    port: ["", "80", "8080x", "99999"],
    pathname: ["a b", "/a/../b?c#d", "\\a"],
    search: ["", "?", "a=b c#d", "??a"],
    hash: ["", "#", "a b", "##"],
  };
  for (const start of ["http://u:p@a.test:443/p?q=1#f", "x://h/p?q", "mailto:a"]) {
    for (const field of fields) {
      await each(`set ${field} of ${start}`, values[field], (value) => {
        const url = new URL(start);
        const params = url.searchParams;
        url[field] = value;
        return [url.href, [...params]];
      });
    }
  }
}

async function searchParams() {
  const inits = ["?a=1&a=2&&b&=c&d=e=f", "a+b=%2B%zz%C3%A9%ff%", "??a", { a: "~!'()*é \ud800", b: "" }, [["a", "1"], ["a", "2"]], [["a"]]];
  await each("URLSearchParams", inits, (init) => [[...new URLSearchParams(init)], `${new URLSearchParams(init)}`]);
  await probe("searchParams change their URL", () => {
    const url = new URL("http://a.test/?z=1&a=2&z=3&b=%7e");
    const params = url.searchParams;
    const steps = [
      () => params.append("a", "x y"),
      () => params.sort(),
      () => params.set("z", "&"),
      () => params.set("new", "1"),
      () => params.delete("a", "2"),
      () => [...params.keys()].forEach((name) => params.delete(name)),
    ];
    return steps.map((step) => [step(), url.href, params.size, params.get("z"), params.getAll("a"), params.has("b"), [...params.values()]]);
  });
}

async function text() {
  await each("encode", ["", "a\0é€😀", "\ud800a\udc00", "\ufeff"], (s) => [...new TextEncoder().encode(s)]);
  await each("encodeInto", [0, 1, 2, 3, 6, 7, 9], (size) => {
    const target = new Uint8Array(size);
    const { read, written } = new TextEncoder().encodeInto("aé😀b", target);
    return [read, written, [...target]];
  });
  const samples = words(`61006263 c3a9e282acf09f9880 efbbbf61efbbbf efbfbd 80 ff61 c080 c3 e282 e28261 e08080 f09f98 f09f61 f0808080
    f4908080 f888808080 eda080 eda0bdedb880 61e282e282ac`);
  const bytesOf = (hex: string) => Uint8Array.from(hex.match(/../g)!, (pair) => parseInt(pair, 16));
  await each("decode", samples, (hex) => new TextDecoder().decode(bytesOf(hex)));
  await each("decode strictly", samples, (hex) => new TextDecoder("utf-8", { fatal: true, ignoreBOM: true }).decode(bytesOf(hex).buffer));
  await each("decode byte by byte", samples, (hex) => {
    const decoder = new TextDecoder();
    return Array.from(bytesOf(hex), (byte) => decoder.decode(Uint8Array.of(byte), { stream: true })).join("") + decoder.decode();
  });
  await probe("decode a view", () => new TextDecoder().decode(new DataView(bytesOf("61626364").buffer, 1, 2)));
  await each("btoa", ["", "ab\xff", "€"], btoa);
  await each("atob", ["YQ", " Y W I=", "Y", "*"], atob);
}

async function messages() {
  const url = "http://a.test/x";
  const headers: HeadersInit[] = [{ B: " 1 ", a: "2" }, [["A", "1"], ["a", "2"]], { "a b": "1" }, { a: "1\r\nb: 2" }, [["a"]]];
  await each("Headers", headers, (init) => [...new Headers(new Headers(init))]);
  await probe("Headers change", () => {
    const h = new Headers({ a: "1", b: "2" });
    h.set("A", "3");
    h.append("C", "");
    h.delete("B");
    return [h.get("a"), h.get("b"), h.has("c"), [...h.keys()], `${h}`];
  });
  const bodies = [null, "", "\ufeffé", new URLSearchParams("a=b c"), Uint8Array.of(97, 98, 99).subarray(1), Uint8Array.of(0xc3).buffer];
  await each("bodies", bodies, async (body) => {
    const request = new Request(url, { method: "post", body });
    const copy = request.clone();
    return [request.method, [...request.headers], await request.text(), request.bodyUsed, (await copy.arrayBuffer()).byteLength];
  });
  await each("Request", [{}, { body: "x" }, { method: "a b" }], (init) => new Request("HTTP://A.test", init).url);
  await probe("a relative Request", () => new Request("/x"));
  await probe("a Request from another", async () => {
    const first = new Request(url, { method: "PUT", body: "x", headers: { a: "1" } });
    const second = new Request(first);
    return [first.bodyUsed, second.method, [...second.headers], await second.text()];
  });
  await each("Response", [199, 200, 299, 300, 599, 600], async (status) => {
    const response = Response.json({ a: [1] }, { status, statusText: "s" }).clone();
    return [response.ok, response.status, response.statusText, response.url, [...response.headers], await response.json()];
  });
  await probe("bad JSON", () => new Response("{").json());
  await probe("a second read", async () => {
    const response = new Response("x");
    return [await response.text(), await response.text()];
  });
}

async function time() {
  await probe("order", async () => {
    const order: unknown[] = [];
    const later = sleep(20).then(() => order.push("later"));
    clearTimeout(setTimeout(() => order.push("cleared")));
    queueMicrotask(() => order.push("microtask"));
    order.push("now");
    await later;
    setTimeout(() => queueMicrotask(() => order.push("between timers")));
    setTimeout((a, b) => order.push(a + b), 0, 1, 2);
    await sleep(1);
    return order;
  });
  await probe("an interval", async () => {
    let runs = 0;
    await new Promise<void>((done) => {
      const id = setInterval(() => ++runs === 3 && done(clearInterval(id)), 1);
    });
    await sleep(5);
    return runs;
  });
  await probe("a sleep takes time", async () => {
    const [start, date] = [performance.now(), Date.now()];
    await sleep(20);
    return [performance.now() - start > 15, Date.now() - date > 15];
  });
  await probe("abort", () => {
    const controller = new AbortController();
    const heard: string[] = [];
    const removed = () => heard.push("removed");
    controller.signal.addEventListener("abort", (event) => heard.push(event.type));
    controller.signal.addEventListener("abort", removed);
    controller.signal.removeEventListener("abort", removed);
    controller.abort();
    controller.abort("again");
    return [heard, controller.signal.aborted, controller.signal.reason.name];
  });
  await probe("a signal's timeout", async () => {
    const timeout = AbortSignal.timeout(1);
    const signal = AbortSignal.any([new AbortController().signal, timeout]);
    await sleep(5);
    return [timeout.aborted, signal.reason.name];
  });
}

async function data() {
  await probe("structuredClone", () => {
    const bytes = Uint8Array.of(1, 2, 3);
    const value = { list: [1, , 3], date: new Date(5), re: /a/gi, map: new Map(), set: new Set([bytes]), bytes, view: new DataView(bytes.buffer, 1) };
    value.map.set("self", value);
    const copy = structuredClone(value);
    bytes[1] = 9;
    const shared = [copy.map.get("self") === copy, copy.set.has(copy.bytes), copy.view.buffer === copy.bytes.buffer];
    return [shared, Object.keys(copy.list), copy.date, `${copy.re}`, copy.view.getUint8(0)];
  });
  await probe("a cloned error", () => {
    const copy = structuredClone(new RangeError("m", { cause: [1] }));
    return [copy instanceof RangeError, copy.message, copy.cause];
  });
  await each("clone", [JSON.parse('{"__proto__":{"a":1}}'), Object("s"), [() => 1], [Symbol()], new WeakMap()], (value) => structuredClone(value));
  await probe("randomUUID", () => /^[\da-f]{8}-[\da-f]{4}-4[\da-f]{3}-[89ab][\da-f]{3}-[\da-f]{12}$/.test(crypto.randomUUID()));
  await probe("getRandomValues fills its view only", () => {
    const all = new Uint32Array(10);
    return [crypto.getRandomValues(all.subarray(1, 9)).some(Boolean), all[0], all[9]];
  });
  await probe("random floats", () => crypto.getRandomValues(new Float32Array(1)));
  await probe("too many random bytes", () => crypto.getRandomValues(new Uint8Array(65537)));
}

function logs() {
  class Point {
    x = 1;
  }
  console.log("text", 1, -0, 2n, null, undefined, Symbol("s"), [], {});
  console.log({ a: [1, "it's", 'a "b"\n'], "b-c": { d: null } });
  console.log(new Map([["k", { v: 1 }]]), new Set([1]), Uint8Array.of(1, 2), new Point());
  console.log(new Date(0), /a/g, Math.max, { get lazy() { throw new Error("a getter ran"); } });
  console.log("%s is %d, %i%% %f %j %O%c %x %s", "a", "1.5", 2.5, "3.5", { a: 1 }, [1], "color: red");
  console.log("%s", "100%s", "more");
  console.log("100%%");
}

export default async () => {
  for (const group of [urls, searchParams, text, messages, time, data, logs]) await group();
  return lines;
};
