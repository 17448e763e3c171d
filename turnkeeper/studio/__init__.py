"""What flow designers try a flow with: tests, sandboxes, backtests and drafts."""
