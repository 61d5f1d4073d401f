"""The subcommands of `dar`, one module each. They import the heavy libraries only when they run."""
