"""The arithmetic of evidence that memory and the reasoning engine share."""
