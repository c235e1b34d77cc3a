// Connects by OAuth with either major version of the TypeScript SDK, searches, spoils its token, and searches again.
// It prints the address to open in a browser, and reads the address that the browser came back to.
import { once } from "node:events";

const [version, url, returnTo] = process.argv.slice(2);
const modules = version === "2" ? ["client"] : ["index", "streamableHttp"].map((name) => `sdk/client/${name}.js`);
const sdk = Object.assign({}, ...(await Promise.all(modules.map((name) => import(`@modelcontextprotocol/${name}`)))));

const kept = { issued: [] };
const authProvider = {
  redirectUrl: returnTo,
  clientMetadata: {
    client_name: "TypeScript SDK",
    redirect_uris: [returnTo],
    grant_types: ["authorization_code", "refresh_token"],
    token_endpoint_auth_method: "none",
  },
  clientInformation: () => kept.client,
  saveClientInformation: (client) => void (kept.client = client),
  tokens: () => kept.issued.at(-1),
  saveTokens: (tokens) => void kept.issued.push(tokens),
  codeVerifier: () => kept.verifier,
  saveCodeVerifier: (verifier) => void (kept.verifier = verifier),
  discoveryState: () => kept.discovery,
  saveDiscoveryState: (discovery) => void (kept.discovery = discovery),
  redirectToAuthorization: (address) => console.log(String(address)),
};
const newTransport = () => new sdk.StreamableHTTPClientTransport(new URL(url), { authProvider });
const newClient = () => new sdk.Client({ name: "interop", version: "1" });

const refused = newTransport();
await newClient().connect(refused).catch((error) => kept.verifier ?? Promise.reject(error));
const answer = new URL(String(await once(process.stdin, "data")).trim()).searchParams;
await refused.finishAuth(version === "2" ? answer : answer.get("code"));

const client = newClient();
await client.connect(newTransport());
const first = await client.callTool({ name: "web_search", arguments: { query: "tides" } });
kept.issued.at(-1).access_token = "spoilt";
const second = await client.callTool({ name: "web_search", arguments: { query: "kilns" } });
await client.close();
const refreshTokens = new Set(kept.issued.map((each) => each.refresh_token)).size;
console.log(JSON.stringify({ failed: [first.isError, second.isError], refreshTokens }));
process.exit();
