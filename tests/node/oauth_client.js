// usage: node oauth_client.js URL CALLBACK
// Prints the address to sign in at, reads the callback's address, then prints what it recalls.
import { once } from "node:events";
import { createInterface } from "node:readline";
import { Client, StreamableHTTPClientTransport, UnauthorizedError } from "@modelcontextprotocol/client";

const [url, redirectUrl] = process.argv.slice(2);
const saved = {};
const authProvider = {
  redirectUrl,
  clientMetadata: { client_name: "TypeScript client", redirect_uris: [redirectUrl], token_endpoint_auth_method: "none" },
  clientInformation: () => saved.client,
  saveClientInformation: (client) => void (saved.client = client),
  tokens: () => saved.tokens,
  saveTokens: (tokens) => void (saved.tokens = tokens),
  codeVerifier: () => saved.verifier,
  saveCodeVerifier: (verifier) => void (saved.verifier = verifier),
  discoveryState: () => saved.discovery,
  saveDiscoveryState: (discovery) => void (saved.discovery = discovery),
  redirectToAuthorization: (address) => console.log(String(address)),
};
const transport = () => new StreamableHTTPClientTransport(new URL(url), { authProvider });
const newClient = () => new Client({ name: "test", version: "1" });

const first = transport();
await newClient().connect(first).catch((error) => {
  if (!(error instanceof UnauthorizedError)) throw error;
});
const input = createInterface({ input: process.stdin });
const [callback] = await once(input, "line");
input.close();
await first.finishAuth(new URL(callback).searchParams);

const client = newClient();
await client.connect(transport());
saved.tokens.access_token = "no longer good"; // So that the next call has to refresh it.
const found = await client.callTool({ name: "retrieve_memory", arguments: { query: "medicines" } });
console.log(found.structuredContent.results[0].content);
await client.close();
