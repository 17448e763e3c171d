"""The routes that flow designers use."""
