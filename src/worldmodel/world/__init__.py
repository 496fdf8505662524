"""The reasoning engine: a library that needs no daemon. Start from `worldmodel.world.model.World`.

Nothing is imported here, because `worldmodel plan` is timed as a whole process.
"""
