"""The `memconsole` command."""
