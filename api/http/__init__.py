"""What every route shares: the app, access, bodies, errors and streams."""
