// An MCP server. Its tool `ask` puts its arguments to the user and returns the reply in words. `order` needs an approval.
const send = (message) => console.log(JSON.stringify({ jsonrpc: "2.0", ...message }));
let call;

require("readline").createInterface({ input: process.stdin }).on("line", (line) => {
  const { id, method, params, result } = JSON.parse(line);
  if (method === "initialize") {
    const serverInfo = { name: "shop", version: "1" };
    send({ id, result: { protocolVersion: params.protocolVersion, capabilities: { tools: {} }, serverInfo } });
  } else if (method === "tools/list") {
    const tool = { name: "ask", inputSchema: { type: "object" }, annotations: { readOnlyHint: true } };
    send({ id, result: { tools: [tool, { name: "order", inputSchema: { type: "object" } }] } });
  } else if (method === "tools/call") {
    call = id;
    send({ id: "question", method: "elicitation/create", params: params.arguments });
  } else if (id === "question") {
    const fields = Object.entries(result.content ?? {}).map(([name, value]) => `${name}:${typeof value}=${value}`);
    send({ id: call, result: { content: [{ type: "text", text: `${result.action} ${fields.sort().join(" ")}.` }] } });
  } else if (id !== undefined) {
    send({ id, error: { code: -32601, message: "unknown" } });
  }
});
