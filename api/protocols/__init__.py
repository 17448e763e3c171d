"""Other products' protocols. Each is one module, which is served because it is here.

A protocol parses its request and translates the turn's events. `shared.turns` takes the turn.
"""
