"""The built-in plugins. They use only the public API of `benchmark`, as anyone else's would."""
