"""Keeping personal values from staff and from model providers."""
