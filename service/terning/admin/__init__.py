"""The operator's work on a whole database: setting it up, auditing, backing up and restoring it."""
