"""A project's tools run in processes of their own, so that none can harm the worker."""
