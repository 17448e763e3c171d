"""The routes that visitors and frontends use."""
