// Requests to the service. A refusal becomes an Error with the service's own message.

const token = new URLSearchParams(location.search).get("token");

async function request(method, path, body) {
  const headers = { Authorization: `Bearer ${token}` };
  if (body !== undefined && !(body instanceof Blob)) {
    headers["Content-Type"] = "application/json";
    // Half an emoji, as a cut and paste can leave, is not valid Unicode.
    body = JSON.stringify(body, (_, value) => (typeof value === "string" ? value.toWellFormed() : value));
  }
  let response;
  try {
    response = await fetch(`/api/${path}`, { method, headers, body });
  } catch {
    throw new Error("undershare is not running. Start it again with `undershare serve`.");
  }
  if (response.status === 413) throw new Error("That is too large for the service.");
  if (!response.ok) throw new Error((await response.json()).error);
  return response;
}

export async function api(method, path, body) {
  return (await request(method, path, body)).json();
}
