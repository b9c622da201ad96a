"""Following what happens: a room's live events, a site's changes, and the webhooks that post those."""
