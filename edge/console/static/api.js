// Requests to the console.

export const query = (fields) => new URLSearchParams(Object.entries(fields).filter(([, value]) => value));

export async function api(path, method = "GET", content = undefined) {
  const request = { method, body: JSON.stringify(content), signal: AbortSignal.timeout(60_000) };
  const response = await fetch(`/api/${path}`, request).catch(() => {
    throw new Error("The console does not answer.");
  });
  if (response.status === 401) location.assign("/login");
  const answer = await response.json().catch(() => ({ error: `The console failed (${response.status}).` }));
  if (!response.ok) throw new Error(answer.error);
  return answer;
}
