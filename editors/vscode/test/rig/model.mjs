// The scripted model, which is the only part of a run that is not real.
import { serve, until } from "./processes.mjs";

export async function startModel(binary) {
  const { url } = await serve(binary, [], {});
  const post = async (path, body) => {
    const response = await fetch(url + path, { method: "POST", body });
    if (!response.ok) throw new Error(await response.text());
  };
  const requests = async () =>
    (await (await fetch(`${url}/requests`)).json()).map((request) => JSON.stringify(request));
  return {
    url,
    requests,
    script: (...replies) => post("/script", replies.map((reply) => JSON.stringify(reply)).join("\n")),
    release: (name) => post(`/release/${name}`),
    /** The newest request that holds `text`, once there is one. */
    request: (text) => until(async () => (await requests()).findLast((request) => request.includes(text)) ?? false),
  };
}

/** A reply that calls one tool. */
export function calls(name, args, rest) {
  return { calls: [{ name, args }], ...rest };
}
