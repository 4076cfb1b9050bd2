// Starts and ends the programs that a run needs. Each gets a process group of its own.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import path from "node:path";
import { setTimeout as pause } from "node:timers/promises";

/** How long any one wait may last. RADIAN_PATIENCE sets it, in seconds. */
export const patienceMs = Number(process.env.RADIAN_PATIENCE ?? 60) * 1000;

export function which(name) {
  return process.env.PATH.split(path.delimiter)
    .map((folder) => path.join(folder, name))
    .find((file) => fs.existsSync(file));
}

/** Retries `check` until it neither throws nor returns a falsy value other than undefined. */
export async function until(check, limitMs = patienceMs) {
  const deadline = Date.now() + limitMs;
  for (;;) {
    try {
      const result = await check();
      if (result || result === undefined) return result;
      throw new Error(`never true: ${check}`);
    } catch (error) {
      if (Date.now() > deadline) throw error;
    }
    await pause(50);
  }
}

const groups = new Set();

export function endAll(others = []) {
  for (const pid of [...[...groups].map((group) => -group), ...others]) {
    try {
      process.kill(pid, "SIGKILL");
    } catch {
      // It has ended already.
    }
  }
  groups.clear();
}
process.on("exit", () => endAll());
for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => process.exit(1));

/** Starts a server, and waits for the loopback address that it prints. */
export async function serve(program, args, env) {
  const child = spawn(program, args, { env, detached: true, stdio: ["ignore", "pipe", "ignore"] });
  groups.add(child.pid);
  let output = "";
  const printed = new Promise((resolve) =>
    child.stdout.on("data", (chunk) => {
      const url = /(http:\/\/127\.0\.0\.1:\d+\S*)\s/.exec((output += chunk));
      if (url) resolve(url[1]);
    }),
  );
  const url = await Promise.race([printed, once(child, "exit").then(() => undefined)]);
  if (!url) throw new Error(`${program} ended early:\n${output}`);
  return { pid: child.pid, url };
}

/** The ids of the processes below `root` whose command line matches. */
export function descendants(root, matches) {
  const table = execFileSync("ps", ["-axww", "-o", "pid=,ppid=,args="], { encoding: "utf8" });
  const rows = [...table.matchAll(/^\s*(\d+)\s+(\d+) (.*)$/gm)].map(([, pid, parent, args]) => ({
    pid: +pid,
    parent: +parent,
    args,
  }));
  const below = (pid) => rows.filter(({ parent }) => parent === pid).flatMap((row) => [row, ...below(row.pid)]);
  return below(root)
    .filter(({ args }) => matches(args))
    .map(({ pid }) => pid);
}
