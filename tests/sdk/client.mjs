// The same client as client.py, on the official TypeScript SDK.

import { readFileSync } from "node:fs";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";

const [mode, command, ...args] = process.argv.slice(2);
const answers = ["decline", "accept"];
const options = { capabilities: { elicitation: { form: {} } }, versionNegotiation: { mode } };
const client = new Client({ name: "test", version: "1" }, options);
client.setRequestHandler("elicitation/create", () => ({ action: answers.shift(), content: {} }));
await client.connect(new StdioClientTransport({ command, args }));
const got = {
  revision: client.getNegotiatedProtocolVersion(),
  tools: (await client.listTools()).tools.map((tool) => tool.name),
  resource: (await client.readResource({ uri: "mail://draft" })).contents[0].text,
};
for (const [name, [tool, input]] of Object.entries(JSON.parse(readFileSync(0, "utf8")))) {
  got[name] = await client.callTool({ name: tool, arguments: input });
}
console.log(JSON.stringify(got));
await client.close();
