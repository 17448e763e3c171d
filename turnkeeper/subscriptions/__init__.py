"""Telling other systems what happens in conversations."""
