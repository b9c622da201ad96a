"""The signed log: its keys, its one writer, and the guard against a database that has gone back."""
