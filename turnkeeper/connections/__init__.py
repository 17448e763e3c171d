"""Other systems' HTTP APIs: their addresses and credentials, and sending a request to one."""
