// Calls the tools of Firecrawl's own MCP server that Bowen has the routes for.
import { readFileSync } from "node:fs";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";

const given = JSON.parse(readFileSync(0, "utf8"));
const client = new Client({ name: "interop", version: "1" });
await client.connect(new StdioClientTransport(given.stdio));

async function call(name, fields) {
  const reply = await client.callTool({ name: `firecrawl_${name}`, arguments: fields });
  return reply.isError ? { refused: reply.content[0].text } : JSON.parse(reply.content[0].text);
}

const seen = {
  search: await call("search", { query: given.query, limit: 3 }),
  scrape: await call("scrape", { url: `${given.site}/neap`, formats: ["markdown"] }),
  map: await call("map", { url: given.site }),
  crawl: await call("crawl", { url: given.site, limit: 2 }),
  screenshot: await call("scrape", { url: given.site, formats: ["screenshot"] }),
};
seen.status = await call("check_crawl_status", { id: seen.crawl.id });
await client.close();
console.log(JSON.stringify(seen));
