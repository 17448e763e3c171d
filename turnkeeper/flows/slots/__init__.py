"""The slot types. Each is one module, found by its being here. `base.Slot` says what it supplies.

The machine calls `accepts` in workflow code, so it relies on nothing whose upgrade could change a
verdict on replay. Stricter checks, such as whether a phone number exists, belong in reading.
"""
