"""What every feature uses: errors, records and settings. No I/O."""
