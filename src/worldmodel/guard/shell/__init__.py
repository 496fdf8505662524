"""Reading shell text: which programs it runs and which files it touches. Nothing here is ever executed."""
