"""What every request needs: the service, its caller and their rights, idempotency, and the rate limit."""
