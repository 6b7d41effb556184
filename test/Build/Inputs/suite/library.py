"""Not a test: it would fail for want of a command."""
