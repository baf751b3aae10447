// Questions to the server.

const PATIENCE_MS = 8000;

/** The answer, or null for something that the server does not know. Throws if there is no answer. */
export async function ask(route, query = {}) {
  // From `location`, which unlike the document's own address never holds credentials.
  const address = new URL(`api/${route}?${new URLSearchParams(query)}`, location.origin + location.pathname);
  const response = await fetch(address, { signal: AbortSignal.timeout(PATIENCE_MS) });
  if (response.status === 404) return null;
  if (!response.ok) throw new Error(`The server answered ${response.status}`);
  return response.json();
}
