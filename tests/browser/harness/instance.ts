// A real local instance, and the CLI that administers it.
import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { createInterface } from "node:readline";
import { promisify } from "node:util";
import { startRelay } from "./outside.ts";

export const root = resolve(import.meta.dirname, "../../..");
const binary = process.env.NEUTRON_BIN ?? join(root, "dist/neutron");

export interface Instance {
  /** Holds the instance's folder, and anything else that is deleted with it. */
  scratch: string;
  dir: string;
  /** The replica. */
  url: string;
  /** The shell's origin. */
  shell: string;
  /** The pairing link that `neutron dev` printed. */
  firstLink: string;
  kernel: string;
  mcpUrl: string;
  token: string;
}

export async function startInstance(
  ...more: string[]
): Promise<{ instance: Instance; stop(): Promise<void> }> {
  const scratch = await mkdtemp(join(tmpdir(), "neutron-browser-"));
  const dir = join(scratch, "instance");
  const relay = await startRelay(scratch);
  const options = ["--dir", dir, "--port", "0", "--json", "--offline", ...relay.options];
  const dev = spawn(binary, ["dev", ...options, ...more], { stdio: ["ignore", "pipe", "inherit"] });
  const exited = once(dev, "exit");
  const stop = async () => {
    dev.kill();
    await exited;
    relay.stop();
    await rm(scratch, { recursive: true });
  };

  const lines = createInterface(dev.stdout);
  const [line] = await Promise.race([once(lines, "line"), exited.then(() => ["{}"])]);
  const { url, kernel, shell_url: firstLink, mcp_url: mcpUrl, token } = JSON.parse(line);
  if (!firstLink) {
    await stop();
    throw new Error(`neutron dev printed no pairing link: ${line}`);
  }
  const shell = new URL(firstLink).origin;
  return { instance: { scratch, dir, url, shell, firstLink, kernel, mcpUrl, token }, stop };
}

/** Runs a `neutron` command with the first owner's terminal key, and parses what it prints. */
export async function neutron({ dir }: Instance, ...command: string[]) {
  const run = promisify(execFile)(binary, [...command, "--dir", dir, "--json"]);
  const { stdout } = await run.catch((failure) => {
    throw new Error(`neutron ${command.join(" ")}: ${failure.stdout}${failure.stderr}`);
  });
  return JSON.parse(stdout);
}
