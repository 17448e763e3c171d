"""Requests that go out: webhooks, web pages and JSON services."""
