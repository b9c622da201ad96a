/** What every page does: its copy buttons, and its choice of language. */

import { all, inputById, show } from "./dom.js";
import { copy } from "./take-away.js";

for (const button of all("[data-copy]")) {
  show(button, true);
  button.addEventListener("click", () => copy(inputById(button.dataset.copy ?? "").value, button));
}

// Following the link would begin a new visit. A reload keeps what is on the table, and a ticket's seed.
for (const link of all("a[hreflang]")) {
  link.addEventListener("click", (event) => {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    const address = new URL(location.href);
    address.searchParams.set("lang", link.lang);
    history.replaceState(history.state, "", address);
    location.reload();
  });
}
