"""What is remembered, how far it is believed, and what comes back when."""
