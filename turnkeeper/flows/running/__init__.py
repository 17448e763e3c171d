"""The parts of the flow machine. Each works on a ledger, and none does I/O."""
