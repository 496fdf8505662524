"""The request and result of every operation, one module an area. Clients import these, so they stay light."""
