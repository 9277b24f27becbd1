"""Published leaderboards: compact records, and the pages that are rebuilt from them."""
