"""The sources of the plugins that `install` writes into other programs. Nothing here is imported by us."""
