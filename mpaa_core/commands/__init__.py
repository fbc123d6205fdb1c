"""The handlers of the `mpaa` subcommands. Their flags and help text are in `arguments`."""
