// Parses the JSON array of graphs on standard input with Mermaid itself, and prints the labels and edges that it saw.
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { pathToFileURL } from "node:url";

const require = createRequire(join(process.env.RBACLEDGER_NODE_MODULES, "index.js"));
const { JSDOM } = require("jsdom");
globalThis.window = new JSDOM("").window;
globalThis.document = window.document;
const { default: mermaid } = await import(pathToFileURL(require.resolve("mermaid")));

// Mermaid keeps entities in this form until it draws.
const shown = (text) => text.replace(/ﬂ°°(\d+)¶ß/g, (_, code) => String.fromCodePoint(Number(code)));

const graphs = [];
for (const text of JSON.parse(readFileSync(0, "utf8"))) {
  await mermaid.parse(text);
  const { db } = await mermaid.mermaidAPI.getDiagramFromText(text);
  graphs.push({
    names: [...db.getVertices().values()].map((vertex) => shown(vertex.text.split(/<br\/?>/)[0])),
    edges: db.getEdges().length,
  });
}
console.log(JSON.stringify(graphs));
