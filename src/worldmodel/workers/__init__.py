"""Actors, one a module. Each owns its state and says what happens when it fails or is cancelled."""
