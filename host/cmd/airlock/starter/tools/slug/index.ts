// This tool turns a title into a URL slug.

import type { Tool } from "airlock";

// A first rewrite: make this /[^a-z0-9]+/g, so that punctuation goes too.
// A second: spell "é" as "e", and so on.
const separators = /\s+/g;

const slug: Tool<{ title: string }, { slug: string }> = ({ title }) => ({
  slug: title.toLowerCase().replace(separators, "-").replace(/^-+|-+$/g, ""),
});

export default slug;
