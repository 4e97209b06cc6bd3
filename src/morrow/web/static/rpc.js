// Talking to Morrow: the token, JSON-RPC calls and the event feed.

const TOKEN = "morrow-token";
const MAX_BATCH = 100;
const RETRY_MS = 2000;

export class Refusal extends Error {
  constructor({ message, data = {} }) {
    super(message);
    this.kind = data.kind;
    this.hint = data.hint;
  }
}

export const signIn = (token) => localStorage.setItem(TOKEN, token);
export const signOut = () => localStorage.removeItem(TOKEN);
export const hasToken = () => localStorage.getItem(TOKEN) !== null;

/** Take a token or a one-time ticket out of the address, so that it stays out of history and bookmarks. */
export async function signInFromAddress() {
  const [, kind, value] = location.hash.match(/^#(token|ticket)=(\w+)$/) ?? [];
  if (!kind) return;
  history.replaceState(null, "", "#/inbox");
  if (kind === "token") return signIn(value);
  const response = await fetch("ticket", { method: "POST", headers: { "X-Ticket": value } });
  if (response.ok) signIn((await response.json()).token);
}

export async function call(method, params = {}) {
  const [result] = await callEach(method, [params]);
  if (result instanceof Refusal) throw result;
  return result;
}

/** One result or Refusal for each of `paramsList`, in order. */
export async function callEach(method, paramsList) {
  const results = [];
  for (let start = 0; start < paramsList.length; start += MAX_BATCH) {
    const batch = paramsList
      .slice(start, start + MAX_BATCH)
      .map((params, id) => ({ jsonrpc: "2.0", id, method, params: { ...params, reveal: true } }));
    const response = await request("rpc", { method: "POST", body: JSON.stringify(batch) });
    for (const { result, error } of await response.json()) results.push(error ? new Refusal(error) : result);
  }
  return results;
}

/** Call `onChange` after each event and each reconnection. A hidden tab gives up its connection. */
export async function follow(onChange, onConnection) {
  for (;;) {
    const hiding = new AbortController();
    document.addEventListener("visibilitychange", () => hiding.abort(), { signal: hiding.signal });
    try {
      if (!document.hidden && hasToken()) {
        const response = await request("events", { signal: hiding.signal });
        onConnection(true);
        onChange();
        await readEvents(response, onChange);
      }
    } catch (error) {
      if (!hiding.signal.aborted) onConnection(error.kind === "signed_out");
    }
    hiding.abort();
    await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
  }
}

async function readEvents(response, onChange) {
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
    if (!chunk.value.startsWith(": ping")) onChange();
  }
}

async function request(path, options) {
  const headers = { "Content-Type": "application/json", Authorization: `Bearer ${localStorage.getItem(TOKEN)}` };
  const response = await fetch(path, { ...options, headers }).catch(() => {
    throw new Refusal({ message: "Morrow does not answer.", data: { hint: "Is it still running?" } });
  });
  if (response.ok) return response;
  const { error = response.statusText } = await response.json().catch(() => ({}));
  throw new Refusal({ message: error, data: { kind: response.status === 401 ? "signed_out" : "http" } });
}
