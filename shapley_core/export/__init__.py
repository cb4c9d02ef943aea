"""Results as files and as code."""
