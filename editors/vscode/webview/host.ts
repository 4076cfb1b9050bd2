// The webview's end of the bridge to the extension.
import type { Call, Host, Reply, Update } from "../src/bridge";

declare function acquireVsCodeApi(): { postMessage(call: Call): void };

const api = acquireVsCodeApi();
const waiting = new Map<number, (reply: Reply) => void>();
let calls = 0;

/** A failure that nobody catches is shown as a notice. */
export function call<M extends keyof Host>(
  method: M,
  ...args: Parameters<Host[M]>
): Promise<Awaited<ReturnType<Host[M]>>> {
  return new Promise((resolve, reject) => {
    const id = ++calls;
    waiting.set(id, ({ result, error }) => {
      waiting.delete(id);
      if (error === undefined) resolve(result as Awaited<ReturnType<Host[M]>>);
      else reject(new Error(error));
    });
    api.postMessage({ id, method, args });
  });
}

export function listen(draw: (update: Update) => void): void {
  window.addEventListener("message", ({ data, origin }: MessageEvent<Update | Reply>) => {
    if (origin !== window.origin) return;
    if (data.type === "reply") waiting.get(data.id)?.(data);
    else draw(data);
  });
}
