// usage: node oidc_server.js PORT
// A real OpenID Connect provider. Any login works, and PUT /claims/<login> says who that is.
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import Provider from "oidc-provider";

const port = Number(process.argv[2]);
const claims = new Map();
const provider = new Provider(`http://127.0.0.1:${port}`, {
  clients: [
    {
      client_id: "keepwell",
      client_secret: "shh",
      application_type: "native", // So that the callback may be on any loopback port.
      redirect_uris: ["http://127.0.0.1/login/oidc/callback"],
    },
  ],
  claims: { email: ["email", "email_verified"], profile: ["name"] },
  findAccount: (_, sub) => ({ accountId: sub, claims: () => ({ sub, name: sub, ...claims.get(sub) }) }),
});
const serve = provider.callback();

createServer(async (request, response) => {
  if (request.method !== "PUT") return serve(request, response);
  claims.set(request.url.split("/").pop(), await json(request));
  response.end();
}).listen(port, "127.0.0.1");
