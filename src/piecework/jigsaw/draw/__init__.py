"""Pictures of a solved jigsaw, and of the stages on the way to it."""
