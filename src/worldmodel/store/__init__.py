"""The only code that holds SQL: migrations, the writer and each area's queries."""
