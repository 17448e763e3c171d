"""Prints a `.env` of new secrets for docker-compose.yml."""

import secrets
from base64 import b64encode

for name in (
    "TURNKEEPER_ADMIN_KEY",
    "TURNKEEPER_PAYLOAD_KEY",
    "TURNKEEPER_IDENTITY_SECRET",
    "MONGODB_PASSWORD",
    "POSTGRES_PASSWORD",
    "VALKEY_PASSWORD",
    "QDRANT_API_KEY",
    "GRAFANA_PASSWORD",
):
    print(f"{name}={secrets.token_hex(24)}")
print(f"TURNKEEPER_WEBHOOK_SECRET=whsec_{b64encode(secrets.token_bytes(24)).decode()}")
