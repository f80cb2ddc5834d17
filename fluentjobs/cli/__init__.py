"""The `fluentjobs` command."""
