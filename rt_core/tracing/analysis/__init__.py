"""What a ledger says of one lot: where it went, and where the records look broken."""
