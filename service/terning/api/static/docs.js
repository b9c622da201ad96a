const api = document.getElementById("api");
const { description, room, roll, player } = api.dataset;

/** By each example's id, the newest of its kind that was made on this page: its `id` and its `room`. */
const made = new Map();
/** The owner's token of each room that was made on this page. */
const tokens = new Map();

/** No server has the examples' ids, so what was made here takes their place. */
function requestInterceptor(request) {
  const url = new URL(request.url, location.href);
  const parts = url.pathname.split("/");
  const token = tokens.get(made.get(parts.find((part) => made.has(part)))?.room);
  if (token) request.headers.Authorization ??= `Bearer ${token}`;
  url.pathname = parts.map((part) => made.get(part)?.id ?? part).join("/");
  return Object.assign(request, { url: url.href });
}

function responseInterceptor(response) {
  const { id, seq, token, owner_token, room: itsRoom } = (response.ok && response.body) || {};
  if (owner_token && id) made.set(room, { id, room: id });
  if (owner_token) tokens.set(id ?? /rooms\/([^/]+)/.exec(response.url)[1], owner_token);
  else if (response.status === 201 && id && (seq || token))
    made.set(seq ? roll : player, { id, room: itsRoom });
  return response;
}

SwaggerUIBundle({
  domNode: api,
  url: description,
  deepLinking: true,
  requestInterceptor,
  responseInterceptor,
  // By default Swagger UI would send the description to an outside validator.
  validatorUrl: null,
});
