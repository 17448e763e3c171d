"""The public web, for the native tools."""
