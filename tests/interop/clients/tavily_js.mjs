// Calls each method of Tavily's JavaScript SDK.
import { readFileSync } from "node:fs";
import { tavily } from "@tavily/core";

const { url, token, query, site } = JSON.parse(readFileSync(0, "utf8"));
const client = tavily({ apiKey: token, apiBaseURL: url });
const seen = {
  search: await client.search(query, { maxResults: 3 }),
  extract: await client.extract([`${site}/neap`]),
  crawl: await client.crawl(site),
  map: await client.map(site),
  refused: await client.search(" ").catch((error) => error.message),
};
console.log(JSON.stringify(seen));
