"""Records in GS1 EPCIS documents."""
