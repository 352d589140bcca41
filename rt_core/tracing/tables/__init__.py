"""Records in CSV files and workbooks."""
