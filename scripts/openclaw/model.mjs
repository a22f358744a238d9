// A scripted model for OpenClaw, on loopback. As a worker it runs the commands that a dispatch names.
// Usage: node model.mjs PORT LOG. Each message of the ledger that it is asked about becomes a line of LOG.
import { appendFileSync } from "node:fs";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";

const [port, log] = process.argv.slice(2);
const textOf = ({ content }) => (Array.isArray(content) ? content.map((part) => part.text).join("\n") : (content ?? ""));

function answer(messages) {
  const place = messages.findLastIndex((message) => message.role === "user" && /\[TASK_\w+\]\njob_id=/.test(textOf(message)));
  if (place < 0 || messages.slice(place).some((message) => message.role === "tool")) return { content: "Noted." };
  const text = textOf(messages[place]);
  const role = textOf(messages[0]).match(/^# (Team leader|Code agent)$/m)?.[1];
  appendFileSync(log, JSON.stringify({ role, text }) + "\n");
  if (!text.includes("[TASK_DISPATCH]")) return { content: "Noted." };
  const steps = [...text.matchAll(/^(?:First|At the end): (.*)"\.\.\."$/gm)].map((step) => `${step[1]}"Done by OpenClaw"`);
  const call = { name: "exec", arguments: JSON.stringify({ command: steps.join(" && ") }) };
  return { tool_calls: [{ index: 0, id: `call${Date.now()}`, type: "function", function: call }] };
}

createServer(async (request, response) => {
  const delta = { role: "assistant", ...answer((await json(request)).messages) };
  const chunk = (choice) => `data: ${JSON.stringify({ id: "1", object: "chat.completion.chunk", choices: [{ index: 0, ...choice }] })}\n\n`;
  response.writeHead(200, { "content-type": "text/event-stream" });
  response.end(chunk({ delta }) + chunk({ delta: {}, finish_reason: delta.tool_calls ? "tool_calls" : "stop" }) + "data: [DONE]\n\n");
}).listen(port, "127.0.0.1");
