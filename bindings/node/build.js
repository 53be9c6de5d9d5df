// Builds the addon with Cargo, which gets our arguments, and puts it beside index.js.

import { execFileSync } from "node:child_process";
import { copyFileSync } from "node:fs";

const command = [
  "build",
  "--locked",
  "--message-format=json-render-diagnostics",
  ...process.argv.slice(2),
];
const output = execFileSync("cargo", command, {
  encoding: "utf8",
  maxBuffer: 1 << 26,
  stdio: ["ignore", "pipe", "inherit"],
});
const messages = output
  .trim()
  .split("\n")
  .map((line) => JSON.parse(line));
const addon = messages.findLast((message) => message.target?.name === "prompt_fence_node");
copyFileSync(addon.filenames[0], "prompt-fence.node");
