"""What the daemon offers, one module an area. Importing one enters its operations and reactions in the table."""
