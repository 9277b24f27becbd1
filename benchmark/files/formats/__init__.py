"""One small reader for each file format, each on its own library."""
