"""What a model can be asked. Each task has instructions, material, and a validator for the answer."""
