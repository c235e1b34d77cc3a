// Lists the tools, searches, and makes a bad call, with either major version of the TypeScript SDK.
import { readFileSync } from "node:fs";

const given = JSON.parse(readFileSync(0, "utf8"));
const modules =
  given.version === 2
    ? ["client", "client/stdio"]
    : ["index", "sse", "stdio", "streamableHttp"].map((name) => `sdk/client/${name}.js`);
const sdk = Object.assign({}, ...(await Promise.all(modules.map((name) => import(`@modelcontextprotocol/${name}`)))));

const options = { requestInit: { headers: { Authorization: `Bearer ${given.token}` } } };
const transport = {
  stdio: () => new sdk.StdioClientTransport(given.stdio),
  sse: () => new sdk.SSEClientTransport(new URL(`${given.url}/sse`), options),
  mcp: () => new sdk.StreamableHTTPClientTransport(new URL(`${given.url}/mcp`), options),
}[given.interface]();

const client = new sdk.Client(
  { name: "interop", version: "1" },
  given.version === 2 ? { versionNegotiation: { mode: given.mode } } : {},
);
await client.connect(transport);
const seen = {
  revision: client.getNegotiatedProtocolVersion?.(),
  listed: await client.listTools(),
  found: await client.callTool({ name: "web_search", arguments: { query: given.query, max_results: 3 } }),
  refused: await client.callTool({ name: "web_search", arguments: { query: " " } }),
};
await client.close();
console.log(JSON.stringify(seen));
