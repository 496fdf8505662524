"""What features share and checks read. Each is one instance, in memory, from `daemon.service`."""
