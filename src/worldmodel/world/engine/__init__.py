"""How a state is held, matched and moved on. `World` is built on this."""
