"""The web pages: server-rendered templates, and scripts that speak to the public API."""
