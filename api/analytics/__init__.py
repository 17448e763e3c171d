"""The routes under /api/system/chat-analytics. Lists are bare arrays, as Grafana likes them."""
