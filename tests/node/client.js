// usage: node client.js SDK TRANSPORT URL [KEY]
// Stores a memory, recalls it, and prints what it saw as JSON.
const [sdk, transportName, url, key] = process.argv.slice(2);

const { Client, StreamableHTTPClientTransport, SSEClientTransport } =
  sdk === "1"
    ? {
        ...(await import("@modelcontextprotocol/sdk/client/index.js")),
        ...(await import("@modelcontextprotocol/sdk/client/streamableHttp.js")),
        ...(await import("@modelcontextprotocol/sdk/client/sse.js")),
      }
    : await import("@modelcontextprotocol/client");

const Transport = transportName === "sse" ? SSEClientTransport : StreamableHTTPClientTransport;
const headers = key ? { Authorization: `Bearer ${key}` } : {};
const options = sdk === "2-modern" ? { versionNegotiation: { mode: "auto" } } : {};
const client = new Client({ name: "test", version: "1" }, options);
await client.connect(new Transport(new URL(url), { requestInit: { headers } }));

// After listing, the client checks each result against the tool's output schema.
const { tools } = await client.listTools();
const call = async (name, args) => (await client.callTool({ name, arguments: args })).structuredContent;
const [store, search] = tools;
const argument = (tool) => tool.inputSchema.required[0];
const { id } = await call(store.name, { [argument(store)]: "I am allergic to penicillin" });
const { results } = await call(search.name, { [argument(search)]: "which medicines must I avoid?" });
const updated = await call("update_memory", { id, tags: ["health"] });
const { total } = await call("list_memories", { tags: ["health"] });
const deleted = await call("delete_memory", { id });
console.log(JSON.stringify([results[0].content, updated.status, total, deleted.status]));
await client.close();
