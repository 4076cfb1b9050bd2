// Builds the extension's packages, each with its platform's server inside.
//
//   node scripts/package.mjs OUT          one package for every platform, in the folder OUT
//   node scripts/package.mjs OUT BINARY   one package for this machine, around a server that is already built
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { fileURLToPath } from "node:url";
import { createVSIX } from "@vscode/vsce";
import { build } from "esbuild";

const here = fileURLToPath(new URL("..", import.meta.url));
const repository = path.join(here, "../..");
const version = process.env.VERSION || "dev";

/** VS Code's name for each platform, and Go's. */
const platforms = {
  "linux-x64": { GOOS: "linux", GOARCH: "amd64" },
  "linux-arm64": { GOOS: "linux", GOARCH: "arm64" },
  "darwin-x64": { GOOS: "darwin", GOARCH: "amd64" },
  "darwin-arm64": { GOOS: "darwin", GOARCH: "arm64" },
  "win32-x64": { GOOS: "windows", GOARCH: "amd64" },
  "win32-arm64": { GOOS: "windows", GOARCH: "arm64" },
};

function go(args, env) {
  return execFileSync("go", args, {
    cwd: repository,
    env: { ...process.env, ...env },
    stdio: ["ignore", "pipe", "inherit"],
  });
}

/** Returns the paths of the sources that went in. */
async function bundle(outdir) {
  const common = { absWorkingDir: here, bundle: true, minify: true, metafile: true, outdir };
  const results = await Promise.all([
    build({
      ...common,
      entryPoints: { extension: "src/extension.ts" },
      platform: "node",
      target: "node20",
      external: ["vscode"],
    }),
    build({
      ...common,
      entryPoints: { webview: "webview/main.ts" },
      target: "chrome132",
      loader: { ".svg": "dataurl" },
    }),
  ]);
  return results.flatMap(({ metafile }) => Object.keys(metafile.inputs));
}

/** The licences of the bundled libraries, which must travel with them. */
function notices(sources) {
  const libraries = new Set(sources.flatMap((source) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(source)?.[0] ?? []));
  const licences = [...libraries].sort().flatMap((library) => {
    const names = fs.readdirSync(path.join(here, library)).filter((name) => /^licen[sc]e/i.test(name));
    return names.map(
      (name) => `${library.split("node_modules/").pop()}\n\n${fs.readFileSync(path.join(here, library, name), "utf8")}`,
    );
  });
  return licences.join(`\n${"-".repeat(72)}\n`);
}

/** package.json, with a palette entry for each command of the server's table. */
function manifest() {
  const result = JSON.parse(fs.readFileSync(path.join(here, "package.json"), "utf8"));
  result.contributes.commands.push(...JSON.parse(go(["run", "./internal/generate", "-palette"])));
  result.version = /^v?(\d+\.\d+\.\d+)/.exec(version)?.[1] ?? result.version;
  result.files = ["dist", "media", "server", "LICENSE", "NOTICES.txt", "README.md"];
  for (const key of ["dependencies", "devDependencies", "prettier"]) delete result[key];
  return result;
}

async function stage(folder) {
  fs.writeFileSync(path.join(folder, "NOTICES.txt"), notices(await bundle(path.join(folder, "dist"))));
  fs.writeFileSync(path.join(folder, "package.json"), JSON.stringify(manifest()));
  fs.cpSync(path.join(repository, "LICENSE"), path.join(folder, "LICENSE"));
  for (const name of ["media", "README.md"])
    fs.cpSync(path.join(here, name), path.join(folder, name), { recursive: true });
}

async function pack(folder, target, binary, out) {
  const server = path.join(folder, "server", target.startsWith("win32") ? "radian-lsp.exe" : "radian-lsp");
  fs.rmSync(path.dirname(server), { recursive: true, force: true });
  if (binary) fs.cpSync(binary, server, { dereference: true });
  else {
    const flags = ["-trimpath", "-ldflags", `-s -w -X main.version=${version}`];
    go(["build", ...flags, "-o", server, "./cmd/radian-lsp"], { ...platforms[target], CGO_ENABLED: "0" });
  }
  const packagePath = path.resolve(out, `radian-${target}.vsix`);
  await createVSIX({ cwd: folder, target, packagePath, dependencies: false, allowMissingRepository: true });
}

const [out, binary] = process.argv.slice(2);
const folder = fs.mkdtempSync(path.join(os.tmpdir(), "radian-vsix-"));
try {
  fs.mkdirSync(out, { recursive: true });
  await stage(folder);
  for (const target of binary ? [`${process.platform}-${process.arch}`] : Object.keys(platforms))
    await pack(folder, target, binary, out);
} finally {
  fs.rmSync(folder, { recursive: true });
}
