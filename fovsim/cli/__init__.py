"""The `fovsim` command. Each command imports its heavy modules when it runs."""
