"""What the daemon serves over HTTP. Nothing here is loaded until it is switched on."""
