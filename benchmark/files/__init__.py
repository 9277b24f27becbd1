"""Getting recordings off disks and servers."""
