"""The model vendors. Each is one module, found by its being here. See `base.Vendor`.

A vendor's package takes a second or more to import, so it is imported inside the method that needs
it. Its own retries and timeouts are off: the workflow retries, and `streaming` watches for silence.
"""
